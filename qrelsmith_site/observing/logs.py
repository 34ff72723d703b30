"""The form of a log line, and what is kept out of it: addresses, and the text of errors."""

import logging
import re
import sqlite3
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest
from pythonjsonlogger.json import JsonFormatter

request_id: ContextVar[str] = ContextVar("request_id", default="")

_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
# These speak of the machine or the code. Any other message may quote a file, a row or a field.
_SAFE_TO_QUOTE = (
    OperationalError,
    sqlite3.OperationalError,
    AttributeError,
    ImportError,
    NameError,
)


def route_of(request: HttpRequest) -> str:
    """The pattern, since an address can hold a link's secret or a run's name."""
    match = request.resolver_match
    return f"/{match.route.lstrip('^')}" if match else "unmatched"


def method_of(request: HttpRequest) -> str:
    return request.method if request.method in _METHODS else "other"


class NoAddresses(logging.Filter):
    """Rewrites the lines in which Django and Waitress would quote a request."""

    def filter(self, record: logging.LogRecord) -> bool:
        request = getattr(record, "request", None)
        if isinstance(request, HttpRequest):
            record.msg = f"{_trouble(record)}: {method_of(request)} {route_of(request)}"
            record.args, record.request = (), None
        elif record.name == "waitress":
            record.msg = re.sub(r"(?s)(while serving) .*", r"\1 a request", record.getMessage())
            record.args = ()
        return True


class PlainLines(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = _traceback_of(record)
        return super().format(record)


class JsonLines(JsonFormatter):
    """Of a record's extras only `facts` is written, since Django and Celery add whole requests."""

    def add_fields(
        self, log_data: dict[str, Any], record: logging.LogRecord, message_dict: dict[str, Any]
    ) -> None:
        log_data.update(
            time=datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            level=record.levelname,
            logger=record.name,
            message=record.message,
            **getattr(record, "facts", {}),
        )
        if current := request_id.get():
            log_data["request_id"] = current
        if trace := _traceback_of(record):
            log_data["exception"] = trace


def _trouble(record: logging.LogRecord) -> str:
    if record.name == "django.security.csrf" and isinstance(record.args, tuple):
        # After the dash comes the referring page's address.
        return f"Forbidden ({str(record.args[0]).partition(' - ')[0]})"
    if record.name == "django.security.DisallowedHost":
        return "Refused a host name that is not among the allowed ones"
    return f"Answered {getattr(record, 'status_code', 'with an error')}"


def _traceback_of(record: logging.LogRecord) -> str | None:
    """As Python prints it, causes first, but with only those messages that are safe."""
    error = record.exc_info[1] if record.exc_info else None
    parts: dict[int, str] = {}
    while error is not None and id(error) not in parts:
        frames = "".join(traceback.format_tb(error.__traceback__))
        parts[id(error)] = f"Traceback (most recent call last):\n{frames}{_named(error)}"
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return "\n\nwhich led to\n\n".join(reversed(parts.values())) or None


def _named(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    # PostgreSQL's later lines quote rows and statements.
    first_line = str(error).partition("\n")[0]
    return f"{name}: {first_line}" if isinstance(error, _SAFE_TO_QUOTE) else name
