"""Live search engines, which are queried to make runs."""
