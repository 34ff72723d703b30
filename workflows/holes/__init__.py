"""Judging only the holes of two runs, until it is known which is better."""
