"""Models set against one another, on the cases they share or on cases held out."""
