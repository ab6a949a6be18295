"""From a model and a dataset to a fit and its tables."""
