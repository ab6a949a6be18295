"""Taking work out of Fitting Room."""
