"""Keeping the qrels alive: comparing releases, measuring drift, and pooling again."""
