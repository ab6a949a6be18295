"""The page: Dash layouts and their callbacks."""
