"""Searching among models: best subsets, stepwise, and what the same search finds in noise."""
