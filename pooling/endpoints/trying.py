"""Sending one query while someone waits, to show what an endpoint makes of it."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pooling.endpoints import endpoints
from pooling.endpoints.asking import Template
from pooling.endpoints.queries import query_to_try
from pooling.endpoints.reading import Answer, Hit, Reader
from pooling.models.endpoints import Endpoint
from projects.access import Member
from projects.errors import Conflict, Refusal
from projects.outgoing import hosts
from projects.outgoing.caller import Caller
from projects.outgoing.calls import Call, CallFailed, Reply
from projects.web import limits

DEPTH = 10
TRIALS_A_MINUTE = 60
_LONGEST_SECONDS = 20
_SHOWN_OF_A_REPLY = 10_000
# An engine that hangs must leave the server's other threads to those who are judging.
_at_once = threading.BoundedSemaphore(2)


@dataclass
class Trial:
    topic: str
    query: str
    request: Call
    hits: list[Hit] = field(default_factory=list)
    milliseconds: float | None = None
    error: str | None = None
    reply: str = ""


def try_endpoint(
    by: Member, base: Endpoint | None, *, topic: str = "", query: str = "", **asked: Any
) -> Trial:
    """Nothing is saved, but that an administrator may allow the host."""
    asked.pop("name", None)
    draft = endpoints.draft_of(by, base, **asked)
    recipe, tried = draft.recipe, query_to_try(by, topic=topic, query=query)
    template, reader = Template(recipe), Reader(recipe, draft.credentials)
    hosts.require_allowed(template.origin)
    try:
        trial = Trial(tried.id, tried.values["query"], template.call(tried, DEPTH))
    except Refusal as refusal:
        raise Refusal(f"Topic {tried.id} cannot be sent. {refusal}") from None

    def read(reply: Reply) -> Answer:
        if (parsed := reader.parse(reply)) is not None:
            shown = json.dumps(parsed, indent=2, ensure_ascii=False)
            trial.reply = reader.hide(shown)[:_SHOWN_OF_A_REPLY]
        return reader.read(reply, DEPTH)

    try:
        with (
            turn_for_a_trial(by),
            Caller(
                timeout=min(recipe.timeout, _LONGEST_SECONDS),
                retries=0,
                per_second=recipe.requests_per_second,
                credentials=draft.credentials,
                authority=recipe.ca,
            ) as caller,
        ):
            trial.hits, _, trial.milliseconds = caller.send(trial.request, read)
    except CallFailed as failure:
        trial.error = str(failure)
    return trial


@contextmanager
def turn_for_a_trial(by: Member) -> Iterator[None]:
    limits.count(f"trials:{by.user.pk}", TRIALS_A_MINUTE, "trials of endpoints")
    if not _at_once.acquire(timeout=1):
        raise Conflict("Other trials are still waiting for their engines. Try again in a moment.")
    try:
        yield
    finally:
        _at_once.release()
