"""Calling allowed hosts: the pace, retries and redirects, and where credentials may go."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from typing import Self, TypeVar

import httpx

from projects.errors import Refusal
from projects.outgoing import hosts
from projects.outgoing.calls import Call, CallFailed, Line, Reply
from projects.outgoing.credentials import Credentials

T = TypeVar("T")

MAX_REDIRECTS = 5
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60
_NAP_SECONDS = 0.3
_REDIRECTS = (301, 302, 303, 307, 308)
_GO_ANYWHERE = ("accept", "content-type")


class Caller:
    """Makes one call at a time, and keeps its connections until its `with` block ends."""

    def __init__(
        self,
        *,
        timeout: float,
        retries: int,
        per_second: float,
        credentials: Credentials | None = None,
        authority: str = "",
        while_waiting: Callable[[], None] = lambda: None,
    ) -> None:
        self._timeout, self._retries, self._gap = timeout, retries, 1 / per_second
        self._credentials, self._while_waiting = credentials, while_waiting
        self._line, self._not_before = Line(authority), 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._line.close()

    def send(
        self,
        call: Call,
        read: Callable[[Reply], T],
        each_try: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> T:
        """`read` gets a reply of any status, and raises CallFailed unless it is good."""
        for tries in count(1):
            self._wait_for_turn()
            try:
                with each_try():
                    return self._try(call, read)
            except CallFailed as failure:
                if failure.may_pass and tries <= self._retries:
                    self.hold_off(FIRST_WAIT_SECONDS * 2 ** (tries - 1))
                    continue
                why = str(failure) + f" It was tried {tries} times." * (tries > 1)
                if self._credentials:
                    why = self._credentials.hide_in_message(why)
                raise CallFailed(
                    why,
                    ends_all=failure.ends_all,
                    unsent=failure.unsent,
                    of_the_set_up=failure.of_the_set_up,
                ) from None
        raise AssertionError

    def _try(self, call: Call, read: Callable[[Reply], T]) -> T:
        reply = self._follow(call)
        try:
            return read(reply)
        except CallFailed as failure:
            if reply.status == 401:  # To go on could lock the account.
                why = f"{failure} Check the credentials."
                raise CallFailed(why, ends_all=True, of_the_set_up=True) from None
            if reply.status in (408, 429) or reply.status >= 500:
                if (asked := _wait_asked_by(reply)) > LONGEST_WAIT_SECONDS:
                    why = f"{failure} It asks for a wait of more than {LONGEST_WAIT_SECONDS} s."
                    raise CallFailed(why, ends_all=True) from None
                self.hold_off(asked)
                failure.may_pass = True
            raise

    def _follow(self, call: Call) -> Reply:
        origin, took = hosts.origin_of(call.url), 0.0
        until = time.monotonic() + self._timeout
        if (own := self._credentials) and own.origin == origin:
            call = replace(call, headers={**call.headers, own.header: own.value})
        for hop in range(MAX_REDIRECTS + 1):
            if why := hosts.why_not(hosts.origin_of(call.url)):
                why = "The host redirects the call. " * bool(hop) + why
                raise CallFailed(why, ends_all=True, unsent=not hop, of_the_set_up=not hop)
            try:
                reply = self._line.exchange(call, until - time.monotonic())
            except TimeoutError:
                why = f"There was no whole reply within {self._timeout:g} s."
                raise CallFailed(why, may_pass=True) from None
            took += reply.milliseconds
            if reply.status not in _REDIRECTS or "Location" not in reply.headers:
                return replace(reply, milliseconds=took)
            call = _redirected(call, reply)
        raise CallFailed(f"The host redirects the call more than {MAX_REDIRECTS} times.")

    def _wait_for_turn(self) -> None:
        while (left := self._not_before - time.monotonic()) > 0:
            time.sleep(min(left, _NAP_SECONDS))
            self._while_waiting()
        self.hold_off(self._gap)

    def hold_off(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)


def _redirected(call: Call, reply: Reply) -> Call:
    try:
        url = httpx.URL(call.url).join(reply.headers["Location"])
        leaves = hosts.origin_of(url) != hosts.origin_of(call.url)
    except (httpx.InvalidURL, Refusal, ValueError):
        raise CallFailed("The host redirects the call to an address that is not valid.") from None
    # What is dropped here stays dropped, even if the other host sends the call back.
    headers = {k: v for k, v in call.headers.items() if not leaves or k.lower() in _GO_ANYWHERE}
    # Without its query an engine may match everything. So a 301 or a 302 keeps the body too.
    lost = set(httpx.URL(call.url).params.multi_items()) - set(url.params.multi_items())
    if lost or (reply.status == 303 and call.method != "GET"):
        what = "URL parameters" if lost else "body"
        raise CallFailed(f"The host redirects the call without its {what}. Check the address.")
    return replace(call, url=str(url), headers=headers)


def _wait_asked_by(reply: Reply) -> float:
    """Retry-After holds seconds or a date."""
    said = reply.headers.get("Retry-After", "")
    try:
        return mktime_tz(date) - time.time() if (date := parsedate_tz(said)) else float(said)
    except (ValueError, OverflowError):
        return 0
