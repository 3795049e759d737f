"""The lifecycle proof and the contradiction matrix, run through a server's HTTP API."""
