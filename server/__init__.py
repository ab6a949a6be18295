"""HTTP: who is asking, and what they may do."""
