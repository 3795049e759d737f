"""Capture: how a draft relates to the notes that exist, and saving it once that is known."""
