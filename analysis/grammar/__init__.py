"""Formula text: its syntax, its meaning and its values."""
