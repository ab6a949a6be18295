"""The effects of predictors, and predictions for new cases."""
