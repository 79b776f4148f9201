"""What a run may see of a repository, and the checks of what seats say about it."""
