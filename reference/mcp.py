"""The MCP tools, as an agent is told of them."""

from recollect_api.mcp.server import LISTED
from reference.page import Page
from reference.schemas import add_fields


def page() -> Page:
    made = Page("MCP tools", "This is what an [agent](../mcp.md) is told of each tool.")
    for tool in LISTED:
        made.add(f"## {tool.name}", tool.description or "")
        add_fields(made, tool.name, tool.input_schema)
    return made
