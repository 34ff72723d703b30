"""Which topic and document pairs to judge."""
