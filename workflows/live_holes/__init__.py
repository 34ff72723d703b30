"""A pool for the unjudged documents that live systems show."""
