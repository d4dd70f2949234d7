"""What a form says: labels with their values, and check boxes."""
