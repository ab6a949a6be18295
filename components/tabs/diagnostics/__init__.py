"""The Diagnostics tab: Residuals, Influence, Collinearity and Time."""
