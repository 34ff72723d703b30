"""Answering the question that a refused file raises."""
