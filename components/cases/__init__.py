"""Selecting and listing cases."""
