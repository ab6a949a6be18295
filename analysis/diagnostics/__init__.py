"""Checks of the conditions for regression, and of collinearity."""
