"""Finding entities, their neighbours, and the paths between them."""
