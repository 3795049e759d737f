"""The web console: pages that call the core under the same access rules as the API."""
