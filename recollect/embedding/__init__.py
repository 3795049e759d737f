"""Embedders, and the vector space that each one defines."""
