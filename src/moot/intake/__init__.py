"""From what the user typed or pasted to a neutral brief."""
