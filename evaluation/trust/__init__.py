"""A release's trust report."""
