"""Keyed fingerprints of erased text, and finding them in a text without knowing their words."""
