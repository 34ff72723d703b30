"""The old and the new votes on a sample that is judged again."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import Any, NamedTuple

import polars as pl
from django.db.models import F
from django.db.models.functions import Coalesce

from judging.models import Assignment, State
from judging.provenance import circumstances_of_votes
from pooling.items import items_of_pairs
from pooling.models import Pool
from pooling.samples import sample_of
from projects.database import batches
from projects.models import Rubric
from projects.rubrics import CARRIED
from projects.topics import topic_ids
from projects.versions import differences, ignored_fields

UPLOADER = -1
"""In place of an assessor, for an uploaded grade."""
_ITEM = ("pk", "topic", "doc", "start", "end", "round", "asked", "judged")
_VOTES = {
    "topic": pl.Int64,
    "item": pl.Int64,
    "group": pl.String,
    "is_new": pl.Boolean,
    "assessor": pl.Int64,
    "level": pl.Int64,
    "blind": pl.Boolean,
}


class Group(StrEnum):
    """What changed between an item's old and new votes."""

    NOTHING = "nothing"
    RUBRIC = "rubric"
    TEXT = "text"


class _Vote(NamedTuple):
    assessor: int
    grade: int
    blind: bool = True
    rubric_version: int | None = None


def votes_on(pool: Pool, rubric: Rubric) -> pl.DataFrame:
    """Of the items that have both. Call it inside a snapshot."""
    own = set(
        pool.entries.filter(item__rubric=rubric).values_list("item", "item__topic", "item__doc")
    )
    of_pairs = items_of_pairs(rubric, [each[1:] for each in own]).filter(votes__gt=0)
    versions = of_pairs.annotate(judged=Coalesce("first_unit", "unit")).order_by("round")
    items = list(versions.values_list(*_ITEM, named=True))
    votes, uploaded = _first_votes(items), _uploaded(pool, rubric)
    compared = list(_with_earlier(items, {each[0] for each in own}))
    texts = [(old.judged, new.judged) for old, new in compared if old and old.judged != new.judged]
    changed = differences(filter(all, texts), ignored_fields(pool.project))
    wordings, rows = _wordings(rubric), []
    for old, new in compared:
        given = votes[old.pk] if old else uploaded.get((new.topic, new.doc, new.end), [])
        used = {each.rubric_version for each in given + votes[new.pk]} - {None}
        group = Group.NOTHING
        if old and changed.get((old.judged, new.judged)):
            group = Group.TEXT
        elif CARRIED in used or len({wordings[number] for number in used}) > 1:
            group = Group.RUBRIC
        rows += [
            (new.topic, new.pk, group, is_new, by, rubric.scale.index(grade), blind)
            for is_new, some in ((False, given), (True, votes[new.pk]))
            for by, grade, blind, _ in some
            if given
        ]
    return pl.DataFrame(rows, _VOTES, orient="row")


def _with_earlier(items: list[Any], own: set[int]) -> Iterator[tuple[Any, Any]]:
    """Each of the pool's, after the last one before it with the same pair and chunk, if any."""
    last: dict[tuple[Any, ...], Any] = {}
    for item in items:
        place = (item.topic, item.doc, item.start, item.end)
        if item.pk in own:
            yield last.get(place), item
        last[place] = item


def _first_votes(items: list[Any]) -> dict[int, list[_Vote]]:
    """A vote that breaks a tie is asked for only after a disagreement, and would dilute it."""
    votes: dict[int, list[_Vote]] = defaultdict(list)
    for batch in batches(items):
        asked = {item.pk: item.asked for item in batch}
        circumstances = circumstances_of_votes(list(asked))
        given = Assignment.objects.filter(item__in=list(asked), state=State.JUDGED)
        in_order = given.order_by(F("answered").asc(nulls_first=True), "pk")
        for item, by, grade in in_order.values_list("item", "assessor", "grade"):
            if len(votes[item]) < asked[item] and grade is not None:
                votes[item].append(_Vote(by, grade, **circumstances[item, by]))
    return votes


def _uploaded(pool: Pool, rubric: Rubric) -> dict[tuple[int, str, int], list[_Vote]]:
    """As they stood at the draw, by topic, document and a whole document's end."""
    sample, topics = sample_of(pool), topic_ids(pool.project)
    if sample is None or pool.choice["options"]["scale"] != rubric.scale:
        return {}
    rows = sample.select("topic", "doc", "uploaded").drop_nulls().iter_rows()
    return {(topics.get(topic, 0), doc, 0): [_Vote(UPLOADER, grade)] for topic, doc, grade in rows}


def _wordings(rubric: Rubric) -> dict[int | None, tuple[tuple[str, str], ...]]:
    """By version. Examples come and go with rulings, and leave the definitions as they are."""
    return {
        number: tuple((level["name"], level["definition"]) for level in levels)
        for number, levels in rubric.versions.values_list("number", "levels")
    }
