"""Events, in batches that a server takes."""

import json
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

import numpy as np

from qrelsmith.client.outgoing import plain, records_of

_MOST_EVENTS, _MOST_BYTES = 2000, 2_000_000


def batches_of(events: Any) -> Iterator[list[Any]]:
    batch: list[Any] = []
    size = 0
    for event in map(dict, records_of(events, "events", "")):
        # A quarter of the size of its numbers as text.
        if event.get("embedding") is not None and not isinstance(event["embedding"], str):
            event["embedding"] = b64encode(np.asarray(event["embedding"], "<f4").tobytes()).decode()
        text = json.dumps(event, default=plain)
        if batch and (len(batch) == _MOST_EVENTS or size + len(text) > _MOST_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(json.loads(text))
        size += len(text)
    if batch:
        yield batch
