"""Geometry, ink and crops."""
