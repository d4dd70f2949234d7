"""Errors, deadlines, pools and isolation."""
