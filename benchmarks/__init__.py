"""Evaluations that drive a real server through its HTTP API."""
