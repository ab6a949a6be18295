"""The dialogs that build terms and set a model's options."""
