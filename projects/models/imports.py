"""What it takes to undo an import."""
