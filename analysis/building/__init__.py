"""Building terms by pointing: the edits, and the previews that guide them."""
