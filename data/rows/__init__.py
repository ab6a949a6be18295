"""Which rows of a table are cases, in any format."""
