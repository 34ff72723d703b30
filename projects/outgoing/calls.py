"""One exchange with another host, bounded in time and size."""

import asyncio
import socket
import ssl
import time
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import httpx

from qrelsmith.formats.limits import MIB

MAX_REPLY_BYTES = 64 * MIB


@dataclass(frozen=True)
class Call:
    method: str
    url: str
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes
    milliseconds: float
    """From the request's first byte to the reply's last, so without connecting."""


class CallFailed(Exception):
    """Its text is for people."""

    def __init__(
        self,
        why: str,
        *,
        may_pass: bool = False,
        ends_all: bool = False,
        unsent: bool = False,
        of_the_set_up: bool = False,
    ) -> None:
        super().__init__(why)
        self.may_pass = may_pass
        """Another try could succeed."""
        self.ends_all = ends_all
        """Other calls to the host would fail too."""
        self.unsent = unsent
        """The host cannot have got the call."""
        self.of_the_set_up = of_the_set_up
        """It says nothing of the host's health."""


class Line:
    """A bare transport: unlike a client, it knows no proxy, netrc, cookie or redirect.

    It is asynchronous because only then can one time-out cover a reply that comes in drips.
    """

    def __init__(self, authority: str) -> None:
        self._transport = httpx.AsyncHTTPTransport(verify=trusting(authority))
        self._loop = asyncio.Runner()

    def exchange(self, call: Call, seconds: float) -> Reply:
        """Raises TimeoutError or CallFailed. A library's own message may quote a header."""
        try:
            return self._loop.run(asyncio.wait_for(self._exchange(call), seconds))
        except (httpx.TransportError, ssl.SSLError) as error:
            raise _explained(error) from None

    def close(self) -> None:
        with self._loop:
            self._loop.run(self._transport.aclose())

    async def _exchange(self, call: Call) -> Reply:
        began = time.perf_counter()

        async def trace(event: str, details: Any) -> None:
            nonlocal began
            if event == "http11.send_request_headers.started":
                began = time.perf_counter()

        headers = httpx.Headers({"User-Agent": "qrelsmith", "Accept-Encoding": "identity"})
        headers.update(call.headers)
        request = httpx.Request(
            call.method, call.url, headers=headers, content=call.body, extensions={"trace": trace}
        )
        response, body = await self._transport.handle_async_request(request), bytearray()
        try:
            async for part in response.aiter_raw():
                body += part
                _require_within_limit(body)
        finally:
            await response.aclose()
        took = (time.perf_counter() - began) * 1000
        return Reply(response.status_code, response.headers, _unpacked(body, response), took)


@lru_cache(maxsize=16)
def trusting(authority: str) -> ssl.SSLContext:
    """Only these PEM certificates, or without any the system's."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if authority:
        context.load_verify_locations(cadata=authority)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # It need not be a root.
    else:
        context.load_default_certs()
    return context


def _unpacked(body: bytearray, response: httpx.Response) -> bytes:
    """Some proxies pack a reply unasked. httpx would unpack it without a limit."""
    if response.headers.get("Content-Encoding", "").lower() not in ("gzip", "deflate"):
        return bytes(body)
    try:
        plain = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, MAX_REPLY_BYTES + 1)
    except zlib.error:
        raise CallFailed("The reply is packed, and cannot be unpacked.") from None
    _require_within_limit(plain)
    return plain


def _require_within_limit(body: bytes | bytearray) -> None:
    if len(body) > MAX_REPLY_BYTES:
        most = f"{MAX_REPLY_BYTES // MIB} MiB"
        raise CallFailed(f"The reply is larger than {most}. Ask for fewer results or fields.")


def _explained(error: Exception) -> CallFailed:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            why = f"The host's certificate is not trusted ({cause.verify_message.rstrip('.')})."
            return CallFailed(
                f"{why} If a private CA signed it, give that.", ends_all=True, unsent=True
            )
        if isinstance(cause, socket.gaierror):
            return CallFailed("The host's name was not found.", may_pass=True, unsent=True)
        if isinstance(cause, ssl.SSLError) and getattr(cause, "reason", None):
            return CallFailed(f"TLS failed ({cause.reason}). Does the host speak https?")
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.ConnectError):
        return CallFailed("No connection could be made to the host.", may_pass=True, unsent=True)
    return CallFailed("The host broke off, or does not speak HTTP at this address.", may_pass=True)
