"""Git: trees, listings, globs, merges and diffs."""
