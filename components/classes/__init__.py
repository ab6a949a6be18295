"""The pages of people and classes."""
