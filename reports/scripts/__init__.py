"""Scripts that refit a model without Fitting Room, and the data that they read."""
