"""Seeded synthetic pages and signs, with exact word boxes."""
