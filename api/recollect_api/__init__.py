"""The ways in: HTTP, the command line, and the local servers that they start."""
