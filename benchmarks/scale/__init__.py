"""A project of a million items and a million judgments: its pages, and judging under load."""
