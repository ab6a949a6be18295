"""Results as tables and sentences, which the page and the terminal share, and as files to export."""
