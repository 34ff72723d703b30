"""Registered corpora, and judgments whose text has changed."""
