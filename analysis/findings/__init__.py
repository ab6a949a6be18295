"""Worth a look: the few things about a model that most deserve attention."""
