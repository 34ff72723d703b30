"""Copying texts from a corpus into a project: those that it lacks, or those that have changed."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from django.core.files.base import ContentFile
from django.db import transaction

from projects import audit
from projects.corpora.attached import corpus_of, source_of
from projects.corpora.source import Source, Unavailable
from projects.database import BATCH_SIZE
from projects.documents import Staged, current_versions, stage_documents, without_text
from projects.drafts import drafting
from projects.errors import Conflict
from projects.job_endings import discard_upload
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Project, Unit, Upload
from projects.models.corpora import Attachment, Corpus
from qrelsmith.formats.documents import Document
from qrelsmith.wording import count_of, some_of

UPDATE_TEXTS = JobKind("projects.update_texts", "Bring texts up to date")


@dataclass(frozen=True)
class Fetched:
    count: int = 0
    lacking: list[str] = field(default_factory=list)
    corpus: str = ""

    @property
    def notes(self) -> list[str]:
        documents = count_of(len(self.lacking), "document")
        lacks = f"The corpus {self.corpus} lacks {documents}: {some_of(self.lacking)}."
        return [lacks] if self.lacking else []


def fetch(job: RunningJob, docs: Iterable[str]) -> Fetched:
    """Those that have no text. They are published at once, whatever becomes of the job."""
    project = job.project
    if job.row.upload is not None:  # An earlier attempt's.
        _give_up_upload(job)
    if (corpus := corpus_of(project)) is None:
        return Fetched()
    source, wanted = source_of(corpus), without_text(project, docs)
    source.prepare(job.report_progress)
    if (found := source.has(wanted)) is None:
        found = wanted
    added = 0
    if found:
        try:
            added = _add(job, corpus, source, found)
        except Unavailable:
            _give_up_upload(job)  # A pool goes on, and would publish it.
            raise
    lacking = without_text(project, wanted) if added < len(wanted) else ()
    return Fetched(added, sorted(lacking), corpus.name)


def update_texts(job: RunningJob) -> None:
    """Every text that was fetched. One that has been uploaded since is the owner's, and stays."""
    project = job.project
    corpus = require_corpus(project)
    source, asked = source_of(corpus), 0
    source.prepare(job.report_progress)

    def documents() -> Iterator[Document]:
        nonlocal asked
        for docs in _fetched_so_far(project):
            asked += len(docs)
            yield from source.documents(docs)

    fetched = Unit.objects.filter(upload__in=project.uploads.filter(fetched=True))
    staged = _stage(job, corpus, source, documents(), fetched.count())
    gone = asked - staged.changed - staged.unchanged
    kept = f"The corpus no longer has {count_of(gone, 'document')}. Each keeps its text."
    with job.finishing() as result:
        _publish(project, corpus, staged)
        Attachment.objects.filter(project=project).update(version=source.version)
        audit.record(project, job.user, "texts brought up to date", corpus=corpus.name)
        result.update(
            read=staged.read,
            changed=staged.changed,
            gone=gone,
            notes=[*staged.notes, *[kept] * bool(gone)],
            summary=f"Compared {count_of(asked, 'document')} with the corpus {corpus.name}: "
            f"{staged.changed:,} changed.",
        )


def require_corpus(project: Project) -> Corpus:
    if (corpus := corpus_of(project)) is None:
        raise Conflict("The project has no corpus, or may no longer use it.")
    return corpus


def _add(job: RunningJob, corpus: Corpus, source: Source, docs: set[str]) -> int:
    staged = _stage(job, corpus, source, source.documents(sorted(docs)), len(docs))
    if not staged.added:
        _give_up_upload(job)
        return 0
    with transaction.atomic():
        job.require_still_mine()
        _publish(job.project, corpus, staged)
        Attachment.objects.filter(project=job.project, version="").update(version=source.version)
        _set_upload(job, None)
    return staged.added


def _fetched_so_far(project: Project) -> Iterator[Collection[str]]:
    for upload in project.uploads.filter(fetched=True, published=True):
        units, last = upload.units.order_by("pk").values_list("pk", "doc"), 0
        while batch := dict(units.filter(pk__gt=last)[:BATCH_SIZE]):
            current = current_versions(project, batch.values())
            yield [doc for doc, version in current.items() if version.unit_id in batch]
            last = max(batch)


def _stage(
    job: RunningJob, corpus: Corpus, source: Source, documents: Iterable[Document], count: int
) -> Staged:
    """Under an upload of the job's own, so that a failure clears it away as any other."""
    if job.row.upload is None:
        upload = Upload(project=job.project, filename=f"corpus {corpus.name}")
        origin = json.dumps({"corpus": corpus.name, "version": source.version})
        with drafting() as drafts:
            drafts.save(upload.file, "upload", ContentFile(origin.encode()))
            with transaction.atomic():
                job.require_still_mine()
                upload.save()
                _set_upload(job, upload)
    done = 0

    def counted() -> Iterator[Document]:
        nonlocal done
        for document in documents:
            done += 1
            yield document

    return stage_documents(job, job.upload, counted(), progress=lambda: done / count)


def _publish(project: Project, corpus: Corpus, staged: Staged) -> None:
    if corpus_of(project) != corpus:
        raise Unavailable(corpus.name, "it was detached or withdrawn in the meantime")
    staged.publish()
    Upload.objects.filter(pk=staged.upload.pk).update(fetched=True)


def _set_upload(job: RunningJob, upload: Upload | None) -> None:
    job.still_mine().update(upload=upload)
    job.row.upload = upload


def _give_up_upload(job: RunningJob) -> None:
    discard_upload(job.upload)
    job.row.upload = None
