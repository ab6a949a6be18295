"""The table of models, as journals print it."""
