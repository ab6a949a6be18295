"""The report that a user composes: adding cards to it, arranging it, and its preview."""
