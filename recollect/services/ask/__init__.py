"""Answering a question from recall's evidence, with a chat model."""
