"""What the tabs show. components/sheet.py lists them."""
