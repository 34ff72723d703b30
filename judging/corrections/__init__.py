"""Looking again at what was settled."""
