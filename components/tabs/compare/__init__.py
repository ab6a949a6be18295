"""The Compare tab: Compare, Table, Search and Validation."""
