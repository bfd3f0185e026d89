"""Questions about a model. Each returns a result that holds its evidence."""
