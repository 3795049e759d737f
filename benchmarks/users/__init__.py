"""Benchmarks of an app that keeps a scope for each of its users."""
