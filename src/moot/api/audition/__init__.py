"""A short test of a model as a judge. `trial` asks, `score` counts, and `cards` keeps the result."""
