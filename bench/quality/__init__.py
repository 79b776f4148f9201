"""The quality benchmark: moot's protocols against one call and a majority vote."""
