"""Putting a server process together from its doors, and running it."""
