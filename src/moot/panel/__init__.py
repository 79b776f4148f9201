"""Seats to replies: blind rounds, retries, the budget and the journal."""
