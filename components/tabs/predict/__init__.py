"""The Predict tab: Effects, Predict, Forecast and Classify."""
