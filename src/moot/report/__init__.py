"""A result as terminal text, Markdown or a page."""
