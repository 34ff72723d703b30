"""A project's corpus, and what can be said of it without a job."""

from collections.abc import Iterable
from contextlib import suppress

from django.db.models import Q, QuerySet

from projects.corpora.datasets import Dataset
from projects.corpora.files import Files
from projects.corpora.source import Source, Unavailable
from projects.documents import without_text
from projects.models import Project
from projects.models.corpora import Attachment, Corpus


def allowed_in(project: Project) -> QuerySet[Corpus]:
    allowed = Corpus.objects.filter(Q(all_projects=True) | Q(projects=project))
    return allowed.distinct().order_by("name")


def corpus_of(project: Project) -> Corpus | None:
    """Every read starts here, so none is made once an administrator has withdrawn it."""
    return allowed_in(project).filter(attachments__project=project).first()


def source_of(corpus: Corpus) -> Source:
    return Files(corpus) if corpus.path else Dataset(corpus)


def out_of_reach(project: Project, docs: Iterable[str], *, hopeful: bool = True) -> set[str]:
    """Those with no text that no corpus will bring. `hopeful` says what to assume if unsure."""
    lacking = without_text(project, docs)
    if lacking and (corpus := corpus_of(project)):
        with suppress(Unavailable):
            if (found := source_of(corpus).has(lacking)) is not None:
                return lacking - found
            return set() if hopeful else lacking
    return lacking


def warning_about(project: Project) -> str:
    """Empty unless its corpus has been withdrawn, cannot be read, or has changed."""
    attachment = Attachment.objects.filter(project=project, corpus__isnull=False).first()
    if attachment is None:
        return ""
    if (corpus := corpus_of(project)) is None:
        return "An administrator has withdrawn this project's corpus, so no more text is fetched."
    try:
        version = source_of(corpus).version
    except Unavailable as fault:
        return f"{fault} An administrator can look into it."
    if attachment.version in ("", version):
        return ""
    return (
        f"The corpus {corpus.name} is not the same as when this project fetched from it. "
        "Those texts stay as they were, until an owner brings them up to date under "
        "Set up > Corpus."
    )
