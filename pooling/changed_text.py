"""Items that show another version of their document than the current one.

Nothing marks an item as stale. It is worked out when asked for, so the desk pays nothing for it,
and an undone import leaves nothing to take back.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from pooling.models import KNOWN_ANSWER_ROUND, Item
from projects.database import batches, update_rows
from projects.job_execution import RunningJob
from projects.models import Project
from projects.versions import changes_so_far, current_unit, differences, ignored_fields

_COLUMNS = ("pk", "topic_id", "doc", "round", "unit_id", "kept_for_id", "judged", "current")
_TRIED_FIRST = 20


class Change(NamedTuple):
    """In the fields that count, since an item was first shown."""

    item: int
    topic: int
    doc: str
    round: int
    judged: int
    current: int
    fields: list[str]
    kept: bool


def changes_among(
    project: Project, items: QuerySet[Item], *, only_open: bool = False
) -> Iterator[Change]:
    """In the order of `items`. `only_open` leaves out the kept ones, and is quicker."""
    if changes_so_far(project):
        changes = _changes(project, list(_unlike(project, items, only_open)))
        yield from (change for change in changes if not (only_open and change.kept))


def any_open_among(project: Project, items: QuerySet[Item]) -> bool:
    """The first few that may have changed nearly always tell."""
    rows = _unlike(project, items, only_open=True)
    firsts = list(rows[:_TRIED_FIRST])
    return any(not change.kept for change in _changes(project, firsts)) or (
        len(firsts) == _TRIED_FIRST and any(not change.kept for change in _changes(project, rows))
    )


def follow_minor_changes(job: RunningJob) -> int:
    """Give opened items the current version, where it differs only in fields that do not count."""
    project, moved = job.project, 0
    if not changes_so_far(project):
        return 0
    ignored = ignored_fields(project)
    behind = Q(first_unit__isnull=False) | _is_not_current("unit")
    rows = _rows(project, project.items.all(), behind)
    for batch in batches(row for row in rows if row.unit_id and row.current):
        versions = ((row.judged, each) for row in batch for each in (row.current, row.unit_id))
        found, items = differences(versions, ignored), []
        for row in batch:
            alike = (each for each in (row.current, row.unit_id) if not found[row.judged, each])
            if (unit := next(alike, row.judged)) != row.unit_id:
                has_past = unit != row.judged and row.round != KNOWN_ANSWER_ROUND
                first = row.judged if has_past else None
                items.append(Item(pk=row.pk, unit_id=unit, first_unit_id=first))
        if items:
            with transaction.atomic():
                update_rows(items, ["unit_id", "first_unit_id"])
        moved += len(items)
        job.report_progress(1)
    return moved


def _unlike(project: Project, items: QuerySet[Item], only_open: bool) -> "QuerySet[Any, Any]":
    # A job moves `unit` back to what was judged, should a field come to count.
    is_open = _is_not_current("unit", Coalesce("kept_for", "unit")) if only_open else Q()
    return _rows(project, items, _is_not_current("judged") & is_open)


def _changes(project: Project, rows: Iterable[Any]) -> Iterator[Change]:
    ignored = ignored_fields(project)
    for batch in batches(rows):
        versions = ((each, row.current) for row in batch for each in (row.judged, row.kept_for_id))
        found = differences(((each, now) for each, now in versions if each), ignored)
        for row in batch:
            if fields := found[row.judged, row.current]:
                kept = bool(row.kept_for_id) and not found[row.kept_for_id, row.current]
                place = (row.pk, row.topic_id, row.doc, row.round)
                yield Change(*place, row.judged, row.current, fields, kept)


def _rows(project: Project, items: QuerySet[Item], condition: Q) -> "QuerySet[Any, Any]":
    versions = {"judged": Coalesce("first_unit", "unit"), "current": current_unit(project)}
    return items.annotate(**versions).filter(condition).values_list(*_COLUMNS, named=True)


def _is_not_current(*versions: Any) -> Q:
    """Never true where the item, or the project, has no text."""
    each = (F(version) if isinstance(version, str) else version for version in versions)
    return Q(*(~Q(Exact(version, F("current"))) for version in each))
