"""Recall from a Brain of a million passages, against one of ten thousand."""
