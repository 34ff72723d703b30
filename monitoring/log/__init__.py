"""The queries that a live system was asked, and how they went."""
