"""After launch: scheduled checks, the query log, SLOs, drift and alerts."""
