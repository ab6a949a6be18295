"""The plots of the Residuals and Collinearity tabs."""
