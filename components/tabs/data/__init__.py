"""The Data tab: what was read, and the controls that overrule it."""
