"""OpenAI-compatible APIs, for embeddings and for chat."""
