"""The table network, and the pages that it learns from."""
