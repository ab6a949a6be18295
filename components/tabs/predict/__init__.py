"""The Predict tab: Effects and Predict."""
