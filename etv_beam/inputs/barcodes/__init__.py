"""Barcodes, which are read while the page is open and can be looked at more closely."""
