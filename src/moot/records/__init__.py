"""Architecture decision records: reading, writing and checking them."""
