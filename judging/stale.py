"""Finding the judgments whose document has changed, by topic and document."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from pooling.changed_text import Change, any_open_among, changes_among
from pooling.items import ATTACH_TEXT, items_in_force
from pooling.models import Item, ItemStatus
from projects.access import Permission
from projects.database import pairs_among, snapshot
from projects.jobs import JobKind
from projects.kept_figures import Figures, Shown, is_large
from projects.models import JobState, Lane, Project
from projects.topics import topic_ids
from projects.versions import changes_so_far

DECIDE = JobKind("workflows.decide_stale", "Stale judgments", Permission.POOL)
MOST_LISTED = 5000
_MOST_GROUPS = 20
Pairs = dict[tuple[int, str], list[Change]]
"""By a topic's key in the database and a document's id: the whole, or its chunks."""


class Selection(NamedTuple):
    """Plain JSON. What is empty leaves nothing out."""

    kept: bool = False
    topic: str = ""
    changed: Sequence[str] = ()
    """Those in which just these fields have changed."""
    pairs: Sequence[Sequence[str]] = ()


def selected(project: Project, selection: Selection) -> Pairs:
    items, topics = _judged(project), topic_ids(project)
    if selection.topic:
        items = items.filter(topic=topics.get(selection.topic, 0))
    if selection.pairs:
        picked = [(topics.get(topic, 0), doc) for topic, doc in selection.pairs]
        items = items.filter(pairs_among(Item, "topic_id", "doc", picked))
    if selection.kept:
        items = items.filter(kept_for__isnull=False)
    found: Pairs = {}
    with snapshot():
        for change in changes_among(project, items, only_open=not selection.kept):
            is_alike = not selection.changed or set(change.fields) == set(selection.changed)
            if is_alike and change.kept == selection.kept:
                found.setdefault((change.topic, change.doc), []).append(change)
    return found


def any_is_stale(project: Project) -> bool:
    if not changes_so_far(project):
        return False
    if is_large(project):
        shown = listing(project, Selection(), renew=False)
        return bool(shown.content and shown.content["total"])
    return any_open_among(project, _judged(project))


def _judged(project: Project) -> QuerySet[Item]:
    """Those with a vote or a ruling, unless a later round has been asked for."""
    later = Item.objects.filter(
        topic=OuterRef("topic"),
        doc=OuterRef("doc"),
        rubric=OuterRef("rubric"),
        round__gt=OuterRef("round"),
    )
    is_judged = Q(votes__gt=0) | Q(status=ItemStatus.SETTLED)
    is_last = ~Exists(later.exclude(status=ItemStatus.DROPPED))
    return items_in_force(project).filter(is_judged, is_last, excluded=False)


def _listed(project: Project, **selection: Any) -> dict[str, Any]:
    keys = {pk: key for key, pk in topic_ids(project).items()}
    firsts = [changes[0] for changes in selected(project, Selection(**selection)).values()]
    firsts.sort(key=lambda each: (keys[each.topic], each.doc))
    groups = Counter(tuple(each.fields) for each in firsts).most_common(_MOST_GROUPS)
    return {
        "total": len(firsts),
        "groups": [{"changed": list(fields), "count": count} for fields, count in groups],
        "rows": [
            [keys[each.topic], each.doc, each.judged, each.current, each.fields]
            for each in firsts[:MOST_LISTED]
        ],
    }


def _last_change(project: Project, **_: Any) -> list[Any]:
    """Giving items their text follows each import, undo and choice of fields."""
    done = project.jobs.filter(state=JobState.DONE, kind__in=[ATTACH_TEXT.name, DECIDE.name])
    return [done.aggregate(last=Max("pk"))["last"], changes_so_far(project)]


LISTED = Figures(
    JobKind("workflows.list_stale", "Look for stale judgments", Permission.POOL, Lane.FIGURES),
    _listed,
    _last_change,
)


def listing(project: Project, selection: Selection, *, renew: bool) -> Shown:
    """Where no text has ever changed, even a large project needs no job."""
    if not changes_so_far(project):
        return Shown({"total": 0, "groups": [], "rows": []})
    kept, topic, changed, _ = selection
    return LISTED.shown(project, renew=renew, kept=kept, topic=topic, changed=sorted(changed))
