"""Statistics only: arrays in, tables out."""
