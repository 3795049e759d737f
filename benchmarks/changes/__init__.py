"""Likely changes: the sets that test them, their scores, and the fitting of their weights."""
