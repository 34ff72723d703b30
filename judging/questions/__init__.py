"""Assessors' questions about topics."""
