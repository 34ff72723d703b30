"""What an owner does with a corpus."""

from django.db import transaction

from pooling.items import FETCH_TEXT
from projects import audit, jobs
from projects.access import Member
from projects.consequences import Consequences
from projects.corpora.attached import allowed_in, source_of
from projects.corpora.fetching import UPDATE_TEXTS, require_corpus
from projects.errors import Refusal
from projects.models import Job
from projects.models.corpora import Attachment
from qrelsmith.errors import quoted

CORPUS_DETACHED = "workflows.corpus_detached"


def attach(by: Member, name: str) -> Job:
    """In place of any other. The job reads it, if nobody has yet, and serves the waiting items."""
    # One that the project may not use looks like one that does not exist.
    if (corpus := allowed_in(by.project).filter(name=name).first()) is None:
        raise Refusal(f"This project may use no corpus named {quoted(name)}.", field="name")
    source_of(corpus)
    with transaction.atomic():
        attachment = Attachment.objects.get_or_create(project=by.project)[0]
        if attachment.corpus_id != corpus.pk:
            attachment.corpus = corpus
            attachment.save(update_fields=["corpus"])
            audit.record(by.project, by.user, "corpus attached", corpus=name)
        return jobs.request(FETCH_TEXT, by, subject=name)


@transaction.atomic
def detach(by: Member) -> None:
    """The texts that have been fetched stay."""
    if Attachment.objects.filter(project=by.project, corpus__isnull=False).update(corpus=None):
        audit.record(by.project, by.user, "corpus detached")
        jobs.announce(by.project, CORPUS_DETACHED)


def consequences_of_updating(by: Member) -> Consequences:
    corpus = require_corpus(by.project)
    source_of(corpus)
    return Consequences.of(
        [
            f"Each text that this project has fetched is compared with the corpus {corpus.name}. "
            "One that differs gets a new version.",
            "Its judgments become stale, unless the change is in a field that does not count.",
        ],
        [
            "Texts that were uploaded, and those that the corpus no longer has.",
            "Every judgment and release.",
            "You can undo this under Set up > Imports.",
        ],
    )


def request_update(by: Member) -> Job:
    corpus = require_corpus(by.project)
    source_of(corpus)
    return jobs.request(UPDATE_TEXTS, by, subject=corpus.name)
