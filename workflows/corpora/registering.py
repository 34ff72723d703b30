"""What an administrator does: naming a corpus, and the projects that may use it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import Http404

from pooling.items import TEXT_WANTED
from projects import jobs
from projects.corpora import index
from projects.corpora.attached import source_of
from projects.corpora.source import Unavailable
from projects.database import lock_project
from projects.errors import Conflict, Refusal
from projects.models import Project
from projects.models.corpora import Corpus
from qrelsmith.errors import quoted

HINTS = ("encoding", "sheet", "header", "columns")


class Condition(NamedTuple):
    fault: str = ""
    documents: int | None = None
    """Once its present files have been read."""
    has_changed: bool = False
    """Since they were last read."""


def all_corpora() -> QuerySet[Corpus]:
    return Corpus.objects.order_by("name").prefetch_related("projects", "attachments__project")


def find_corpus(name: str) -> Corpus:
    if (corpus := all_corpora().filter(name=name).first()) is None:
        raise Http404(f"There is no corpus named “{name}”.")
    return corpus


def condition_of(corpus: Corpus) -> Condition:
    try:
        version = source_of(corpus).version
    except Unavailable as fault:
        return Condition(str(fault))
    if corpus.read_version == version:
        return Condition(documents=corpus.documents)
    return Condition(has_changed=bool(corpus.read_version))


def register(*, name: str, **values: Any) -> Corpus:
    try:
        return save(Corpus(name=name), **values)
    except IntegrityError:
        raise Conflict(f"There is a corpus named {quoted(name)}.", field="name") from None


def save(corpus: Corpus, *, projects: Sequence[str] | None = None, **values: Any) -> Corpus:
    """What is not given stays. Who may use it can be changed even while it cannot be read."""
    before = (corpus.path, corpus.dataset, corpus.hints)
    hints = corpus.hints | {name: values.pop(name) for name in HINTS if name in values}
    corpus.hints = {name: value for name, value in hints.items() if value not in ("", {})}
    vars(corpus).update(values)
    if corpus.fault:  # Saving gives it another try.
        corpus.fault = corpus.read_version = ""
    if corpus.pk is None or (corpus.path, corpus.dataset, corpus.hints) != before:
        _require_readable(corpus)
    allowed = None if projects is None else _projects_called(projects)
    with transaction.atomic():
        corpus.save()
        if allowed is not None:
            corpus.projects.set(allowed)
        _tell_its_projects(corpus)
    index.clear_away()
    return find_corpus(corpus.name)


def remove(corpus: Corpus) -> None:
    """Its own files stay, as do the texts that projects have fetched."""
    with transaction.atomic():
        _tell_its_projects(corpus)
        corpus.delete()
    index.clear_away()


def _require_readable(corpus: Corpus) -> None:
    if bool(corpus.path) == bool(corpus.dataset):
        raise Refusal("Give either a path or an ir_datasets id.", field="path")
    if corpus.path and not Path(corpus.path).is_absolute():
        raise Refusal("Give the whole path, from the root.", field="path")
    if corpus.path and index.folder().resolve().is_relative_to(os.path.realpath(corpus.path)):
        raise Refusal("This holds the installation's own data folder.", field="path")
    try:
        source_of(corpus).try_out()
    except Unavailable as fault:
        raise Refusal(str(fault), field="path" if corpus.path else "dataset") from None


def _projects_called(slugs: Sequence[str]) -> list[Project]:
    found = list(Project.objects.filter(slug__in=slugs, deleted=False))
    if unknown := set(slugs) - {project.slug for project in found}:
        raise Refusal(f"There is no project {quoted(min(unknown))}.", field="projects")
    return found


def _tell_its_projects(corpus: Corpus) -> None:
    """Their waiting items may get text now, and their runs are checked again."""
    attached = Project.objects.filter(pk__in=corpus.attachments.values("project"), deleted=False)
    for project in attached.order_by("pk"):
        lock_project(project.pk)
        jobs.announce(project, TEXT_WANTED)
