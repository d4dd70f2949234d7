"""Scripts, direction and joining."""
