"""Self-hosted, graph-backed memory for AI agents and their teams."""
