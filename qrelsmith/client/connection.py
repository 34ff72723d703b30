"""HTTP for the client: the token, trying again, and answers as values or errors."""

import os
import ssl
import time
from collections.abc import Mapping
from typing import IO, Any
from urllib.parse import quote

import httpx

from qrelsmith.client.errors import ClientError, NotAllowed, NotFound, Refused, Unavailable
from qrelsmith.errors import InputError, quoted

TRIES = 5
LONGEST_PAUSE_SECONDS = 60
# The API's exact figures for a large project take a while.
_TIMEOUT = httpx.Timeout(300, connect=10)
_ERRORS = {401: NotAllowed, 403: NotAllowed, 404: NotFound, 429: Unavailable}

Files = Mapping[str, tuple[str, IO[bytes]]]


def segment(name: str) -> str:
    """A name as one part of an address."""
    if not name.strip("."):
        raise InputError(f"{quoted(name)} is not a name")
    return quote(name, safe="")


class Connection:
    def __init__(self, url: str, token: str, ca: str | os.PathLike[str] | None) -> None:
        self.url, token = url.strip().rstrip("/").removesuffix("/api/v1"), token.strip()
        if not self.url.startswith(("http://", "https://")):
            raise InputError(f"the server's address starts with http:// or https://: {quoted(url)}")
        if not (token.isascii() and token.isalnum()):
            raise InputError("that is not a token, which has only letters and digits")
        self._http = httpx.Client(
            headers={"Authorization": f"Token {token}"},
            timeout=_TIMEOUT,
            verify=ssl.create_default_context(cafile=ca) if ca else True,
        )

    def call(
        self, method: str, path: str, fields: Mapping[str, Any], files: Files | None = None
    ) -> Any:
        # Joined as text, so that no path can take the token to another host.
        address = httpx.URL(f"{self.url}/api/v1/{path.lstrip('/')}")
        if method == "GET":
            answer = self._send(method, address.copy_merge_params(fields))
        elif files:
            answer = self._send(method, address, data=fields, files=files)
        else:
            answer = self._send(method, address, json=fields or None)
        is_json = answer.headers.get("Content-Type", "").startswith("application/json")
        if not answer.is_success:
            raise self._error(answer, answer.json() if is_json else {})
        if "Content-Disposition" in answer.headers:
            return answer.content
        if answer.headers.get("Content-Type", "").startswith("text/html"):
            raise self._error(answer, {})
        return answer.json() if is_json else answer.content or None

    def close(self) -> None:
        self._http.close()

    def _send(self, method: str, address: httpx.URL, **body: Any) -> httpx.Response:
        """A change is sent again only where the server has said that it did not look at it."""
        again = (429, 502, 503, 504) if method == "GET" else (429,)
        tries = 0
        while True:
            tries += 1
            try:
                answer = self._http.request(method, address, **body)
            except httpx.TransportError as error:
                is_hopeless = isinstance(error, httpx.ReadTimeout) or "[SSL" in str(error)
                if method != "GET" or is_hopeless or tries == TRIES:
                    raise Unavailable(f"{self.url} does not answer ({error})") from None
                asked = ""
            else:
                if answer.status_code not in again or tries == TRIES:
                    return answer
                asked = answer.headers.get("Retry-After", "")
            pause = int(asked) if asked.isdecimal() else 2**tries / 4
            time.sleep(min(pause, LONGEST_PAUSE_SECONDS))

    def _error(self, answer: httpx.Response, told: Any) -> ClientError:
        status, told = answer.status_code, told if isinstance(told, dict) else {}
        kind = Unavailable if status >= 500 else _ERRORS.get(status, Refused)
        if answer.is_redirect:
            message = f"{self.url} has moved to {answer.headers.get('Location')}; use that address"
        elif status == 413 and not told:
            message = f"{self.url} takes no request of that size"
        else:
            unexpected = f"{self.url} answered {status} {answer.reason_phrase}"
            unexpected += "" if status >= 500 else ", and not as qrelsmith does; check the address"
            message = told.get("detail") or unexpected
        return kind(message, status, told)
