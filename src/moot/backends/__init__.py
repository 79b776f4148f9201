"""Ways to reach a model. Each is imported on use: the provider SDKs take seconds to load."""
