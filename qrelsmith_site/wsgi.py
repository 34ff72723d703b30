"""The application that the server runs."""

import codecs
import json
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.wsgi import get_wsgi_application
from django.utils.http import parse_header_parameters

# What HTTP libraries name by default. Other codecs may be no text, or spell half a character.
_CHARSETS = ("utf-8", "ascii", "iso8859-1", "cp1252")
_REFUSAL = json.dumps({"detail": "The Content-Type cannot be read. Send text as UTF-8."}).encode()


def application() -> WSGIApplication:
    """Django acts on the Content-Type before any middleware runs, so it is checked out here."""
    django = get_wsgi_application()

    def checked(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if _is_readable(environ.get("CONTENT_TYPE", "")):
            return django(environ, start_response)
        start_response("400 Bad Request", [("Content-Type", "application/json")])
        return [_REFUSAL]

    return checked


def _is_readable(content_type: str) -> bool:
    try:
        _, parameters = parse_header_parameters(content_type)
        return codecs.lookup(parameters.get("charset", "utf-8")).name in _CHARSETS
    except (ValueError, LookupError):
        return False
