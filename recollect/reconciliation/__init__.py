"""Deciding which claims supersede, retract or dispute which. Nothing here uses a store."""
