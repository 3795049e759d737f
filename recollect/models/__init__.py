"""The shapes of requests and responses, shared by every door."""
