"""The figures of a live system, as a page and for Prometheus."""
