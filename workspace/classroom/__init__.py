"""People, and the classes that they teach and join."""
