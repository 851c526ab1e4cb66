"""The official Python client lists and calls the demo."""

import json
import logging
import os
import unittest
from pathlib import Path

from mcp import Client, MCPError, StdioServerParameters

TOOL = "hotel_searchHotels"
SEARCH = json.loads(Path(__file__).with_name("search.json").read_text(encoding="utf-8"))
VERSION_BY_MODE = {"legacy": "2025-11-25", "auto": "2026-07-28", "2026-07-28": "2026-07-28"}


class PythonClient(unittest.IsolatedAsyncioTestCase):
    async def test_over_http(self) -> None:
        await self.in_every_mode(os.environ["URL"] + "/mcp")

    async def test_over_stdio(self) -> None:
        server = StdioServerParameters(
            command=os.environ["PORTICO"], args=["serve"], env={"LOG_LEVEL": "WARNING"}
        )
        await self.in_every_mode(server)

    async def in_every_mode(self, server: str | StdioServerParameters) -> None:
        for mode, version in VERSION_BY_MODE.items():
            with self.subTest(mode=mode):
                async with Client(server, mode=mode) as client:
                    self.assertEqual(client.protocol_version, version)
                    await self.list_and_call(client)

    async def list_and_call(self, client: Client) -> None:
        self.assertIn(TOOL, [tool.name for tool in (await client.list_tools()).tools])

        found = await client.call_tool(TOOL, SEARCH)
        self.assertFalse(found.is_error)
        self.assertIn("Berlin", json.dumps(found.structured_content))

        refused = await client.call_tool(TOOL, {**SEARCH, "adults": "two"})
        self.assertTrue(refused.is_error)
        self.assertIn("adults", str(refused.content))
        with self.assertRaises(MCPError):
            await client.call_tool("hotel_nothing", {})

        resources = (await client.list_resources()).resources
        self.assertTrue(resources)
        for resource in resources:
            read = await client.read_resource(resource.uri)
            self.assertEqual(read.contents[0].uri, resource.uri)


if __name__ == "__main__":
    logging.getLogger("asyncio").setLevel(logging.ERROR)
    unittest.main()
