"""Registered corpora, and taking from them the texts that a project needs."""
