"""How single cases, and small sets of them, bear on the coefficients."""
