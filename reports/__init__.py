"""What leaves the page: reports, scripts and saved columns."""
