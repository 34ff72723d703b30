"""Checking a live system against the golden set."""
