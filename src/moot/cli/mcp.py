"""`moot mcp`: the MCP server."""


def mcp() -> None:
    """Serve moot's tools to an MCP client, on standard input and output."""
    import asyncio

    from moot.mcp.server import serve

    asyncio.run(serve())
