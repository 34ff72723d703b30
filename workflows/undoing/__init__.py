"""Undoing an import, and deleting a project."""
