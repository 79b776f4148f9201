"""debate: two advocates take turns, and a fresh judge rules if neither yields."""
