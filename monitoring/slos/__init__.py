"""Objectives, their error budgets, and the release gate."""
