"""The Compare tab: Compare, Search and Validation."""
