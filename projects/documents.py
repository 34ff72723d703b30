"""Importing and finding documents."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Sum

from projects.database import batches, insert_rows
from projects.job_execution import RunningJob, discard_staged
from projects.jobs import JobKind
from projects.models import Project, Unit
from projects.models.imports import Footprint
from qrelsmith.formats.documents import Document, iter_documents
from qrelsmith.wording import count_of, some_of

IMPORT_DOCUMENTS = JobKind("projects.import_documents", "Import documents")


class Version(NamedTuple):
    unit_id: int
    digest: str


def import_documents(job: RunningJob) -> None:
    """Stage the file in batches, then make it visible by publishing its upload."""
    discard_staged(job.upload)
    counts: Counter[str] = Counter()
    blank: list[str] = []
    builds_on: set[int] = set()
    size = job.upload.file.size
    with job.open_upload() as file:
        for batch in batches(iter_documents(file, name=job.upload.filename)):
            readable = [document for document in batch if (document.title + document.text).strip()]
            blank += sorted({each.id for each in batch} - {each.id for each in readable})
            counts += _stage(job, readable, builds_on) + Counter(read=len(batch))
            job.report_progress(file.tell() / size)
    notes = []
    if blank:
        notes.append(f"Left out for having no text: {some_of(blank)}.")
    if counts["changed"]:
        notes.append(
            "Items that nobody has opened will show the new text. Others keep the text that "
            "was judged."
        )
    with job.finishing() as result:
        job.upload.new_documents = counts["added"]
        job.upload.save(update_fields=["new_documents"])
        Footprint.objects.create(job=job.row, builds_on=sorted(builds_on))
        result.update(
            {name: counts[name] for name in ("read", "added", "changed")},
            without_text=len(blank),
            notes=notes,
            summary=f"Read {count_of(counts['read'], 'document')}: {counts['added']:,} new, "
            f"{counts['changed']:,} changed, {counts['unchanged']:,} already here.",
        )


def content_digest(title: str, text: str) -> str:
    """The SHA-256 of the title, a NUL byte and the text."""
    return hashlib.sha256(f"{title}\0{text}".encode()).hexdigest()


def current_versions(project: Project, docs: Iterable[str]) -> dict[str, Version]:
    """The newest text of each of these documents that has any."""
    found = [
        row
        for batch in batches(docs)
        for row in _published(project).filter(doc__in=batch).values_list("pk", "doc", "digest")
    ]
    return {doc: Version(unit_id, digest) for unit_id, doc, digest in sorted(found)}


def without_text(project: Project, docs: Iterable[str]) -> set[str]:
    wanted = set(docs)
    return wanted - current_versions(project, wanted).keys()


def current_documents(project: Project, doc: str = "") -> QuerySet[Unit]:
    newer = _published(project).filter(doc=OuterRef("doc"), pk__gt=OuterRef("pk"))
    units = _published(project).exclude(Exists(newer)).order_by("doc")
    return units.filter(doc=doc) if doc else units


def document_count(project: Project) -> int:
    uploads = project.uploads.filter(published=True)
    return uploads.aggregate(total=Sum("new_documents"))["total"] or 0


class AllDocuments:
    """For a paginator, with the count that the uploads keep."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def __len__(self) -> int:
        return document_count(self._project)

    def __getitem__(self, part: slice) -> list[Unit]:
        return list(current_documents(self._project)[part])


def _published(project: Project) -> QuerySet[Unit]:
    return project.units.filter(upload__published=True)


def _same(fields: dict[str, Any], others: dict[str, Any]) -> bool:
    return json.dumps(fields, sort_keys=True) == json.dumps(others, sort_keys=True)


def _stage(job: RunningJob, documents: list[Document], builds_on: set[int]) -> Counter[str]:
    """A document that is here already stays another upload's, which joins `builds_on`."""
    known = current_versions(job.project, [document.id for document in documents])
    counts: Counter[str] = Counter()
    rows = []
    units = Unit.objects.filter(pk__in=[version.unit_id for version in known.values()])
    here = {row.doc: row for row in units.values_list("doc", "extra_fields", "upload", named=True)}
    for doc, title, text, fields in documents:
        digest = content_digest(title, text)
        if doc in known and known[doc].digest == digest and _same(here[doc].extra_fields, fields):
            builds_on.add(here[doc].upload)
            counts["unchanged"] += 1
            continue
        counts["changed" if doc in known else "added"] += 1
        rows.append((doc, digest, title, text, json.dumps(fields)))
    with transaction.atomic():
        job.require_still_mine()
        columns = ("doc", "digest", "title", "text", "extra_fields")
        insert_rows(Unit, columns, rows, project=job.project, upload=job.upload)
    return counts
