"""A server on the official Python SDK, with its defaults, that keeps a basket for each session."""

import sys
from collections import defaultdict
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp_types import ToolAnnotations

server = MCPServer("shop", log_level="WARNING")
baskets: defaultdict[str | None, list[str]] = defaultdict(list)


def basket_of(context: Context[Any, Any]) -> list[str]:
    return baskets[(context.headers or {}).get("mcp-session-id")]


@server.tool()
def add_item(item: str, context: Context[Any, Any]) -> str:
    """Adds an item to the basket."""
    basket_of(context).append(item)
    return ",".join(basket_of(context))


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def get_basket(context: Context[Any, Any]) -> str:
    """Lists the basket."""
    return ",".join(basket_of(context))


server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
