"""Exporting and importing a Brain as versioned JSON Lines."""
