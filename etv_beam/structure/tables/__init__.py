"""Finds tables, and the cells in them."""
