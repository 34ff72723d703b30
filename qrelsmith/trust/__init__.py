"""How far a set of qrels can be trusted, and what more judging would do for it."""
