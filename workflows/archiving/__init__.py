"""Rows and files in a ZIP file, as backups and exported projects hold them."""
