"""The knowledge base of an invented company, and a short tour of it."""
