"""What a fit says about its terms: tests, shares of R², equations and the meaning of each coefficient."""
