"""A whole Brain as versioned JSON Lines, out and in."""
