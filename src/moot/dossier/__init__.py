"""Chooses the excerpts that seats are given."""
