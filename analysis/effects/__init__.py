"""How the prediction changes with one or two predictors while the others are held still."""
