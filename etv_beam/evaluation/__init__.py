"""The scoring protocols."""
