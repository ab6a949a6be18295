"""A model as a value, and the edits that make the next one."""
