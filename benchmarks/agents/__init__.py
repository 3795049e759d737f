"""Measuring and fitting what a coding agent gets through its hooks."""
