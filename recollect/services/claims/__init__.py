"""Stating, reviewing and reading claims, and keeping their decisions up to date."""
