"""The skills, and how they and the MCP entry get into a coding agent's settings."""
