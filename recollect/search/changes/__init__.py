"""Likely changes: which passages of an answer are probably outdated by later ones."""
