"""What the server tells whoever runs it: logs, metrics and signs of life."""

import logging
import os

from qrelsmith.errors import InputError

LOG_FORMAT = os.environ.get("QRELSMITH_LOG_FORMAT", "").strip().lower() or "plain"
if LOG_FORMAT not in ("plain", "json"):
    raise InputError("QRELSMITH_LOG_FORMAT must be plain or json")
if LOG_FORMAT == "json":
    logging.captureWarnings(True)

METRICS_TOKEN = os.environ.get("QRELSMITH_METRICS_TOKEN", "").strip()
if 0 < len(METRICS_TOKEN) < 16:
    raise InputError("QRELSMITH_METRICS_TOKEN must have at least 16 characters")

PULSE_DIR = os.environ.get("QRELSMITH_PULSE_DIR", "")

_SILENCE = os.environ.get("QRELSMITH_JOB_SILENCE", "").strip() or "15"
if not _SILENCE.isdecimal() or not 1 <= int(_SILENCE) <= 3600:
    raise InputError("QRELSMITH_JOB_SILENCE must be a number of seconds from 1 to 3600")
JOB_SILENCE_SECONDS = int(_SILENCE)

_LOGS = "qrelsmith_site.observing.logs"
_EVENTS = {"level": "INFO" if LOG_FORMAT == "json" else "WARNING"}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"no_addresses": {"()": f"{_LOGS}.NoAddresses"}},
    "formatters": {"plain": {"()": f"{_LOGS}.PlainLines"}, "json": {"()": f"{_LOGS}.JsonLines"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": LOG_FORMAT,
            "filters": ["no_addresses"],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # A 4xx answer or a short queue of requests is no news to whoever runs the server.
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "qrelsmith.requests": _EVENTS,
        "qrelsmith.jobs": _EVENTS,
    },
}
