"""Calls from the server to other hosts: which are allowed, with what credentials, and how."""
