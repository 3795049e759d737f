"""Erasure: a value leaves every store, is fenced against its return, and gets a receipt."""
