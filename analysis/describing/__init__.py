"""The data before any model: columns, distributions, correlations and pages of cases."""
