"""The Diagnostics tab: Residuals, Influence and Collinearity."""
