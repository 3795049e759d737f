"""Writes the manual's reference pages, and the list of public names, from the code."""
