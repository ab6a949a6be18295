"""What every panel is built from. It knows no panel."""
