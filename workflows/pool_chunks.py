"""Turning the pairs of a planned pool into chunks."""

from collections import defaultdict
from typing import Any, NamedTuple

import polars as pl
from django.db.models import Count, F, Q

from judging.releases import bases_of
from pooling.chunking import Pin, cut_documents
from pooling.items import items_in_force
from pooling.models import ItemStatus
from projects.database import batches
from projects.models import Project
from workflows.pool_choice import PoolChoice

_COLUMNS = {
    "topic": pl.String,
    "doc": pl.String,
    **dict.fromkeys(["round", "target", "start", "end", *Pin._fields], pl.Int64),
    "roll_up": pl.String,
}


class _Chunk(NamedTuple):
    round: int
    status: str
    target: int
    start: int
    end: int
    pin: Pin


def usual_chunking(project: Project) -> dict[str, Any]:
    """What a choice must say for documents to be judged as most of the graded ones were.

    Grades that are rolled up from chunks are not like those of whole documents.
    """
    if not project.pools.filter(choice__chunks=True).exists():
        return {}
    live = items_in_force(project).filter(chunk_number__lte=1).exclude(status=ItemStatus.DROPPED)
    counted = live.values_list("chunk_size", "roll_up").annotate(
        settled=Count("pk", filter=Q(status=ItemStatus.SETTLED)), queued=Count("pk")
    )
    uploaded = sum(base.counts["lines"] for base in bases_of(project))
    # What is only queued breaks a tie, as when nothing is settled yet.
    ways = [
        (settled + uploaded * (not size), queued, size, rule)
        for size, rule, settled, queued in counted.order_by()
    ]
    *_, size, rule = max([(uploaded, 0, 0, ""), *ways])
    return {"chunks": True, "chunk_size": size, "roll_up": rule} if size else {}


def about_usual_chunks(choice: PoolChoice) -> str:
    how = f"in chunks of about {choice.chunk_size:,} characters"
    return f"Like most of the project, they are judged {how}." if choice.chunks else ""


def chunks_of_pairs(project: Project, pairs: pl.DataFrame, *, size: int, rule: str) -> pl.DataFrame:
    """A row for each chunk. `pairs` has topic, doc, `again` and its `latest` live round.

    A pair that has chunks keeps them, so that nothing is asked twice.
    """
    existing = _latest_chunks(project, pairs)
    rows: list[tuple[Any, ...]] = []
    fresh = []
    for topic, doc, latest, rejudge in pairs.select("topic", "doc", "latest", "again").iter_rows():
        chunks = existing.get((topic, doc), [])
        if chunks and _are_kept(chunks, latest, size, rule, rejudge):
            rows += [(topic, doc, c.round, c.target, c.start, c.end, *c.pin) for c in chunks]
        else:
            after_chunks = chunks[0].round + 1 if chunks else 1
            fresh.append((topic, doc, max(after_chunks, latest + rejudge)))
    cuts = cut_documents(project, {doc for _, doc, _ in fresh}, size)
    for topic, doc, number in fresh:
        pins = cuts[doc].pins(size, rule)
        rows += [(topic, doc, number, 0, *span, *pin) for span, pin in pins.items()]
    return pl.DataFrame(rows, schema=_COLUMNS, orient="row").sort("topic", "doc", "start")


def _are_kept(chunks: list[_Chunk], latest: int, size: int, rule: str, rejudge: bool) -> bool:
    statuses = {chunk.status for chunk in chunks}
    if statuses & {ItemStatus.OPEN, ItemStatus.DISPUTED}:
        return True
    if ItemStatus.DROPPED not in statuses:
        return not rejudge
    # What a cancelled pool left undone is taken up again, if it was cut in the same way.
    is_alike = (chunks[0].pin.chunk_size, chunks[0].pin.roll_up) == (size, rule)
    return is_alike and not rejudge and chunks[0].round >= latest


def _latest_chunks(project: Project, pairs: pl.DataFrame) -> dict[tuple[str, str], list[_Chunk]]:
    found: dict[tuple[str, str], list[_Chunk]] = defaultdict(list)
    chunks = items_in_force(project).filter(end__gt=0).order_by("-round")
    columns = ("round", "status", F("asked") + F("extra"), "start", "end", *Pin._fields)
    for topics in batches(pairs["topic"].unique()):
        rows = chunks.filter(topic__key__in=topics).values_list("topic__key", "doc", *columns)
        for topic, doc, number, status, target, start, end, *pin in rows:
            if not found[topic, doc] or found[topic, doc][0].round == number:
                found[topic, doc].append(_Chunk(number, status, target, start, end, Pin(*pin)))
    return found
