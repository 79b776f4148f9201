"""Ways to reach a model. Each is imported on use, for the sake of start-up."""
