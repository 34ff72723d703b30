"""The versions of documents that a release's grades are about."""

from collections.abc import Container, Iterator
from typing import Any, NamedTuple

import polars as pl

from judging.models import Release
from pooling.models import Item
from projects.database import batches, pairs_among
from projects.models import Project, Unit
from projects.narrowing import listed
from projects.other_ids import other_ids
from projects.topics import topic_ids

_TEXTS_AT_ONCE = 200
_VERSION = ["doc", "content_sha256"]
_ITEM = ["topic", "round", *_VERSION]


class Text(NamedTuple):
    title: str
    text: str
    fields: dict[str, Any]

    def as_fields(self) -> dict[str, Any]:
        own = {"title": self.title, "text": self.text}
        return self.fields | {name: text for name, text in own.items() if text}


NO_TEXT = Text("", "", {})


def with_units(release: Release, lines: pl.DataFrame) -> pl.DataFrame:
    """Add the `unit`, or null, to each line of `Released.judged`.

    A line with no hash, such as an uploaded grade, gets the version that the project had when the
    release was made. So nothing that is imported later changes a download. An import that
    is undone counts as never made, since its texts are cleared away.
    """
    project = release.project
    later = project.jobs.filter(heartbeat__gt=release.created, upload__isnull=False)
    earlier = project.uploads.filter(created__lte=release.created)
    published = dict(earlier.exclude(pk__in=later.values("upload")).values_list("pk", "published"))
    units: list[int | None] = []
    versions = lines.select(_VERSION).unique().sort("doc")
    for batch in batches(versions.iter_rows()):
        stored = project.units.filter(doc__in={doc for doc, _ in batch})
        found: dict[tuple[str, str | None], int] = {}
        for pk, doc, digest, upload in sorted(stored.values_list("pk", "doc", "digest", "upload")):
            if upload in published or (doc, digest) not in found:
                found[doc, digest] = pk
            if published.get(upload):
                found[doc, None] = pk
        units += map(found.get, batch)
    versions = versions.with_columns(unit=pl.Series(units, dtype=pl.Int64))
    pinned = _pinned(project, lines.drop_nulls("changed_text"), published)
    for table, key in ((versions, _VERSION), (pinned, _ITEM)):
        lines = lines.join(table, on=key, how="left", nulls_equal=True, maintain_order="left")
    return lines.with_columns(unit=pl.coalesce("pinned", "unit"))


def _pinned(project: Project, changed: pl.DataFrame, uploads: Container[int]) -> pl.DataFrame:
    """A hash is of the title and text alone, so where a field has changed, only the item knows."""
    ids, present = topic_ids(project), other_ids(project)
    found: dict[tuple[Any, ...], int] = {}
    keys = {ids.get(present.get(key, key), 0): key for key in changed["topic"].unique()}
    pks = {key: pk for pk, key in keys.items()}
    for batch in batches((pks.get(key, 0), doc) for key, doc in changed["topic", "doc"].rows()):
        items = Item.objects.filter(pairs_among(Item, "topic_id", "doc", batch), shown=True)
        rows = items.order_by("pk").values_list(
            "topic", "round", "doc", "unit__digest", "unit", "unit__upload"
        )
        found |= {(keys[t], *rest): pk for t, *rest, pk, upload in rows if upload in uploads}
    schema = dict(changed.select(_ITEM).schema) | {"pinned": pl.Int64()}
    return pl.DataFrame([(*key, pk) for key, pk in found.items()], schema=schema, orient="row")


def texts_of(units: pl.Series, manifest: dict[str, Any]) -> Iterator[Text]:
    """One for each. Of the extra fields, only those that assessors were shown."""
    shown = [field["name"] for field in manifest.get("display", {}).get("extra_fields", [])]
    columns = ("pk", "title", "text", "extra_fields") if shown else ("pk", "title", "text")
    for batch in batches(units, _TEXTS_AT_ONCE):
        rows = Unit.objects.filter(pk__in=listed(list(filter(None, batch)))).values_list(*columns)
        found = {
            pk: Text(title, text, {name: extra[0][name] for name in shown if name in extra[0]})
            for pk, title, text, *extra in rows
        }
        yield from (found.get(unit, NO_TEXT) for unit in batch)
