"""The Explore tab: the data before and beside any model."""
