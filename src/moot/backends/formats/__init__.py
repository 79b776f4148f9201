"""Requests and responses as each provider's API spells them."""
