"""The Residuals and Collinearity tabs, the findings above the tabs, and the choice of colour."""
