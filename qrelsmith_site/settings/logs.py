"""What the server logs."""

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # A 4xx answer or a short queue of requests is no news to whoever runs the server.
    "loggers": {name: {"level": "ERROR"} for name in ("django.request", "waitress.queue")},
}
