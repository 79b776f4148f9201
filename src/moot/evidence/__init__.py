"""Checks what a seat cites."""
