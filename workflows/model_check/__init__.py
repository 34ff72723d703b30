"""Measuring a model against people, on a random sample of what it has labelled."""
