"""Turning a text into claims. Nothing here reads or writes a store."""
