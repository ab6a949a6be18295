"""The tree of steps, and what travels with it."""
