"""Search, and the history of an item."""
