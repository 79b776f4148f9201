"""The MCP server: the same runs as the command's, through tools that never block for long."""
