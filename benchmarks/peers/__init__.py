"""Other memory products on the same corpus, with the same embedding model and no language model."""
