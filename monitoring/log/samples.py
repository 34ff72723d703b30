"""A seeded sample of a window, which reads only a few of the log's lots."""

import math
from collections import Counter
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from django.db.models import BinaryField, QuerySet, Value
from django.db.models.functions import Length
from numpy.typing import NDArray

from monitoring.log import logs
from monitoring.log.storing import LOTS
from monitoring.log.tallies import tally
from monitoring.models.log import LoggedQuery, segments_in
from projects.database import batches, snapshot
from projects.models import Project

FEATURE = "feature."
"""What the column of each user feature starts with."""
MOST_READ = 200_000
_MOST_FEATURES = 100

_SCHEMA: dict[str, Any] = {
    "id": pl.String,
    "time": pl.Datetime("us", "UTC"),
    "query": pl.String,
    "rating": pl.Int8,
    "user": pl.String,
    "session": pl.String,
    "segments": pl.List(pl.String),
    "embedded": pl.Boolean,
}
_COLUMNS = ("key", "at", "query", "rating", "user_hash", "session_hash", "segment_lines")


def sample_of(
    project: Project,
    since: datetime,
    until: datetime,
    *,
    most: int,
    seed: int,
    segment: str = "",
    only_embedded: bool = False,
    load_embeddings: bool = True,
) -> tuple[pl.DataFrame, NDArray[np.float32] | None]:
    """In order of time. The embeddings are those of the rows that are `embedded`, in order."""
    blob: Any = "embedding" if load_embeddings else Value(None, BinaryField())
    with snapshot():
        size = 4 * (logs.log_of(project).embedding_length or 0)
        picked = pick(project, since, until, most, seed, segment, size if only_embedded else None)
        rows: list[Any] = []
        for batch in batches(picked):
            found = LoggedQuery.objects.filter(pk__in=batch)
            rows += found.values_list(*_COLUMNS, "features", blob)
    rows.sort(key=lambda row: (row[1], row[0]))
    embedded = [row[8] is not None and len(row[8]) == size for row in rows]
    columns = [[row[place] for row in rows] for place in range(6)]
    columns += [[segments_in(row[6]) for row in rows], embedded]
    frame = pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), schema=_SCHEMA)
    vectors = bytearray().join(row[8] for row, has in zip(rows, embedded, strict=True) if has)
    embeddings = np.frombuffer(vectors, "<f4").reshape(-1, size // 4) if vectors else None
    return frame.with_columns(_features([row[7] or {} for row in rows])), embeddings


def pick(
    project: Project,
    since: datetime,
    until: datetime,
    most: int,
    seed: int,
    segment: str = "",
    embedding_bytes: int | None = None,
) -> list[int]:
    """The rows' ids. Of what is very rare in a large log, it may find fewer than there are."""
    rows: QuerySet[LoggedQuery] = logs.queries_of(project, segment=segment)
    rows = rows.filter(at__gte=since, at__lt=until)
    if embedding_bytes is not None:
        rows = rows.alias(size=Length("embedding")).filter(size=embedding_bytes)
    random = np.random.default_rng(seed)
    lots, in_all = random.permutation(LOTS).tolist(), tally(project, since, until).queries
    del lots[max(1, max(MOST_READ, 2 * most) * LOTS // max(in_all, 1)) :]
    found: list[int] = []
    count = math.ceil(1.2 * most * LOTS / max(in_all, 1))
    while lots and len(found) < most:
        found += rows.filter(lot__in=lots[:count]).values_list("pk", flat=True)
        lots, count = lots[count:], 2 * count
    return sorted(random.permutation(sorted(found))[:most].tolist())


def _features(rows: list[dict[str, Any]]) -> list[pl.Series]:
    """The commonest, as each event may bring new names. One is a number if all its values are."""
    columns, uses = [], Counter(sorted(name for row in rows for name in row))
    for name, _ in sorted(uses.most_common(_MOST_FEATURES)):
        own = [row.get(name) for row in rows]
        kind, dtype = (str, pl.String) if str in map(type, own) else (float, pl.Float64)
        given = [None if value is None else kind(value) for value in own]
        columns.append(pl.Series(FEATURE + name, given, dtype))
    return columns
