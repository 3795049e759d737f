"""The HTTP door. A handler parses, calls one core function and returns."""
