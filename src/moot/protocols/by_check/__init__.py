"""What the asker's own tests decide: alone in `moot compare`, and ahead of any protocol."""
