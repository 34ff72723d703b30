"""How two versions of a document differ, and which differences count."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Max, OuterRef, Q, Subquery

from projects.database import batches
from projects.display import texts_of
from projects.models import Project, Unit
from projects.models.corpora import IgnoredField
from projects.narrowing import listed

ALWAYS_COUNT = ("title", "text")
Pair = tuple[int, int]
"""The keys of two units."""
_PAIRS_AT_ONCE = 500


def ignored_fields(project: Project) -> list[str]:
    return sorted(IgnoredField.objects.filter(project=project).values_list("name", flat=True))


def changes_so_far(project: Project) -> list[int]:
    """The uploads that replaced a text, and negated, the undone ones. With none, all is fresh."""
    undone = Q(published=False, new_documents__gt=0)
    rows = project.uploads.filter(Q(supersedes=True) | undone).order_by("pk")
    return [pk if published else -pk for pk, published in rows.values_list("pk", "published")]


def current_unit(project: Project) -> Subquery:
    """For rows that have a `doc`."""
    versions = Unit.objects.filter(project=project, doc=OuterRef("doc"), upload__published=True)
    return Subquery(versions.values("doc").annotate(newest=Max("pk")).values("newest"))


def differences(pairs: Iterable[Pair], ignored: Iterable[str] = ()) -> dict[Pair, list[str]]:
    """The fields in which each pair differs: title and text first, then the others by name."""
    found, left_out = {}, set(ignored)
    for batch in batches(set(pairs), _PAIRS_AT_ONCE):
        units = Unit.objects.filter(pk__in=listed([pk for pair in batch for pk in pair]))
        columns = units.values_list("pk", "digest", "title", "extra_fields", named=True)
        rows = {row.pk: row for row in columns}
        # Under the same title, the digests tell whether the texts differ.
        retitled = [pk for a, b in batch if rows[a].title != rows[b].title for pk in (a, b)]
        texts = dict(Unit.objects.filter(pk__in=listed(retitled)).values_list("pk", "text"))
        for a, b in batch:
            if rows[a].title == rows[b].title:
                names = ["text"] * (rows[a].digest != rows[b].digest)
            else:
                names = ["title", *["text"] * (texts[a] != texts[b])]
            others = _changed(rows[a].extra_fields, rows[b].extra_fields) - left_out - {*names}
            found[a, b] = names + sorted(others)
    return found


def _changed(before: dict[str, Any], after: dict[str, Any]) -> set[str]:
    """As they would be shown, so that 9.5 in JSON is "9.5" in CSV, and blank is absent."""
    both = ((name, before.get(name), after.get(name)) for name in before | after)
    return {name for name, old, new in both if old != new and texts_of(old) != texts_of(new)}
