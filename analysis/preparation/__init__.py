"""What a step does to the data before its model sees them."""
