"""Choosing among models: comparing them, searching, and the account of the looking."""
