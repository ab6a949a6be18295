"""The functions of formulas. Each is defined once, with its spelling in R and Python."""
