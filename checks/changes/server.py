"""A team's server on the Python SDK's defaults. CHANGES lists what it has changed so far."""

import os

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel

CHANGES = os.environ["CHANGES"].split(",")
ABOUT = "Searches the shop's items."
server = MCPServer("shop")


class Item(BaseModel):
    name: str


class StockedItem(Item):
    inStock: bool = True


class Found(BaseModel):
    items: list[Item]


class FoundWithStock(BaseModel):
    items: list[StockedItem]


def first(q: str) -> Found:
    return Found(items=[Item(name=q)])


def with_stock(q: str) -> FoundWithStock:
    return FoundWithStock(items=[StockedItem(name=q)])


def with_limit(q: str, limit: int | None = None) -> FoundWithStock:
    return FoundWithStock(items=with_stock(q).items[:limit])


def renamed(query: str, limit: int | None = None) -> FoundWithStock:
    return with_limit(query, limit)


if "renamed argument" in CHANGES:
    adapter = {"portico/adapter": {"rename_arguments": {"q": "query"}}}
    server.add_tool(renamed, "search", description=ABOUT, meta=adapter)
elif "optional argument" in CHANGES:
    server.add_tool(with_limit, "search", description=ABOUT)
elif "result field" in CHANGES:
    server.add_tool(with_stock, "search", description=ABOUT)
else:
    server.add_tool(first, "search", description=ABOUT)

server.run("streamable-http", host="127.0.0.1", port=int(os.environ["PYTHON_PORT"]))
