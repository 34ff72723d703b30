# Each part's models are imported from their module.
from monitoring.models import alerts, drift, log, schedules, slos, watch

__all__ = ["alerts", "drift", "log", "schedules", "slos", "watch"]
