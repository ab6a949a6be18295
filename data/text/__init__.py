"""Delimited text, and sheets written as such: from bytes to a header and a grid of cells."""
