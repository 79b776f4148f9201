"""Settle hard-to-reverse engineering decisions before blind judges, on checked evidence."""
