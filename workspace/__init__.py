"""What is stored: histories, people and classes."""
