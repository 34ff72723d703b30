"""Pooling what a trust report advises."""
