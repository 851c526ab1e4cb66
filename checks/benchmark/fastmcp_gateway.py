"""FastMCP's proxy at its fastest, with a kept session. PORT and UPSTREAMS as for baseline.mjs."""

import asyncio
import json
import os

# Installed in an environment of its own, which the type checker does not see.
import fastmcp  # type: ignore[import-not-found]


async def serve(prefix: str, url: str) -> None:
    async with fastmcp.Client(url) as session:
        hub = fastmcp.FastMCP("hub")
        hub.mount(fastmcp.server.create_proxy(session), namespace=prefix)
        await hub.run_http_async(
            host="127.0.0.1",
            port=int(os.environ["PORT"]),
            json_response=True,
            stateless_http=True,
            show_banner=False,
            log_level="error",
        )


if __name__ == "__main__":
    [upstream] = json.loads(os.environ["UPSTREAMS"]).items()
    asyncio.run(serve(*upstream))
