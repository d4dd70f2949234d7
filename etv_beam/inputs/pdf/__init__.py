"""PDF files: their pages, their damage, and the text that they hold."""
