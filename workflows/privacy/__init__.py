"""Exporting all that is held about a person, and erasing them."""
