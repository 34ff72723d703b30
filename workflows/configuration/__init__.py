"""A project's settings as one YAML file."""
