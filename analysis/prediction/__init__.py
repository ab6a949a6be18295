"""What a model predicts for new cases, and how far that can be trusted."""
