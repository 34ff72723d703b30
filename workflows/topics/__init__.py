"""A topic's page: writing, renaming and removing it."""
