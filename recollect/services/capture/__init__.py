"""Comparing a draft with the stored notes, and saving it."""
