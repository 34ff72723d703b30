"""Estimated scores, from the grades as they stand. Nothing here reaches a release."""
