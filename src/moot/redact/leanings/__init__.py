"""Finding where a text prefers an option."""
