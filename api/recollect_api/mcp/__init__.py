"""The MCP door. Its tools call the HTTP API, so its access rules and limits are the API's."""
