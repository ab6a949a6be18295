"""The report of chosen models, and its HTML and Word forms."""
