"""Benchmarks of moot. They are not part of the installed package."""
