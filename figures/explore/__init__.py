"""Any variable against any other, with or without a model."""
