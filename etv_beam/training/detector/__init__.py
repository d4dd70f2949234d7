"""Trains the EAST detector."""
