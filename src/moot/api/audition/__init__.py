"""A short test of a model as a judge: `trial` asks, `score` counts, `cards` keeps the result."""
