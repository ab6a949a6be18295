"""From a dataset and a spec to a Result: prepare, encode, fit the family, and take the covariance."""
