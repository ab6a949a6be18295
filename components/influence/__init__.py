"""The Influence tab, and the preview of the model without the selected cases."""
