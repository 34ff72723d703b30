"""Watching the query log and the labels for change."""
