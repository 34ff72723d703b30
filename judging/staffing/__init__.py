"""Who judges which topics, and how far they are."""
