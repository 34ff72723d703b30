"""Sending an endpoint one query after another."""

from collections.abc import Callable, Collection, Generator, Mapping
from functools import partial

from pooling.endpoints.endpoints import credentials_for
from pooling.endpoints.reading import Answer, Reader
from pooling.endpoints.recipes import Recipe
from projects.outgoing.caller import Caller
from projects.outgoing.calls import Call, CallFailed

FAILURES_IN_A_ROW = 5


def send_all(
    recipe: Recipe,
    sealed: str,
    calls: Mapping[str, Call],
    depth: int,
    report_progress: Callable[[], None],
    may_fail: Collection[str] = (),
) -> Generator[tuple[str, Answer | CallFailed], None, None]:
    """Each query's id with what came of it. It gives up on an engine that keeps failing."""
    credentials, in_a_row = credentials_for(recipe, sealed), 0
    read = partial(Reader(recipe, credentials).read, depth=depth)
    with Caller(
        timeout=recipe.timeout,
        retries=recipe.retries,
        per_second=recipe.requests_per_second,
        credentials=credentials,
        authority=recipe.ca,
        while_waiting=report_progress,
    ) as caller:
        for id, call in calls.items():
            report_progress()
            try:
                answer = caller.send(call, read)
            except CallFailed as failure:
                yield id, failure
                in_a_row += id not in may_fail
                if failure.ends_all or in_a_row == FAILURES_IN_A_ROW:
                    return
            else:
                yield id, answer
                in_a_row = 0
