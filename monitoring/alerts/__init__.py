"""Alerts, where they are sent, and their runbooks."""
