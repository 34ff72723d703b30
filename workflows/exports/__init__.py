"""Releases and judgments in the forms that other tools read."""
