"""The stages in their order, and the settings that they share."""
