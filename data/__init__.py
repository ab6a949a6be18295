"""From bytes to a typed dataset, and the example datasets."""
