"""Answering a query with cited evidence."""
