"""Undoing an import of documents."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from judging.models import Assignment, Ruling
from judging.models.assistant import ModelLabel
from pooling.models import Item
from projects import jobs
from projects.access import Member
from projects.database import BATCH_SIZE, update_rows
from projects.documents import IMPORT_DOCUMENTS
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Job, Unit, Upload
from qrelsmith.wording import count_of
from workflows.undoing.plans import Plan

DISCARD_TEXTS = JobKind("workflows.discard_texts", "Clear away undone texts")


def plan(by: Member, imported: Job) -> Plan:
    """Only imports change documents, and they wait for an undo, so this needs no lock."""
    project, upload = by.project, imported.upload
    assert upload is not None
    others = project.units.filter(upload__published=True, doc=OuterRef("doc"))
    others = others.exclude(upload=upload)
    earlier, later = (Exists(others.filter(**{f"pk__{to}": OuterRef("pk")})) for to in ("lt", "gt"))
    current = upload.units.filter(~later)
    showing, back = current.count(), current.filter(earlier).count()
    replaced_since = upload.units.count() - showing
    heirs = list(project.uploads.filter(pk__gt=upload.pk, published=True)) if replaced_since else []
    for heir in heirs:
        heir.new_documents = heir.units.filter(~earlier).count()
    # Those that only followed a minor change follow it back.
    items = Item.objects.filter(unit__upload=upload, first_unit=None)
    unread = _shown_to_nobody(items)
    unopened = items.filter(shown=False).count() + unread.count()
    opened = items.count() - unopened

    def carry_out() -> None:
        Upload.objects.filter(pk=upload.pk).update(published=False)
        update_rows(heirs, ["new_documents"])
        unread.update(unit=None)
        jobs.announce(project, IMPORT_DOCUMENTS.name)
        jobs.request(DISCARD_TEXTS, by, arguments={"upload": upload.pk})

    return Plan(
        carry_out,
        [
            showing - back and f"What it added is removed: {count_of(showing - back, 'document')}.",
            back and f"The earlier text comes back for {count_of(back, 'document')}.",
            back and "Judgments that only its texts had made stale are fresh again.",
            unopened
            and f"Nobody has opened {count_of(unopened, 'item')} with its texts. Each gets the "
            "earlier text, or waits for one, also where it has imported labels.",
            project.releases.filter(created__gte=upload.created).exists()
            and "A release's bundle may lose one of its texts that nobody opened, or get the "
            "earlier one.",
        ],
        ["Every judgment and release."],
        [
            opened and f"What someone has opened keeps its text: {count_of(opened, 'item')}.",
            replaced_since
            and f"A later import's text is kept for {count_of(replaced_since, 'document')}.",
        ],
    )


def discard_texts(job: RunningJob) -> None:
    """Those that no item shows and no model read. It follows the job that takes them from items."""
    units = Unit.objects.filter(upload=job.arguments["upload"], upload__published=False)
    holders = ((Item, "unit"), (Item, "first_unit"), (ModelLabel, "unit"))
    uses = (model.objects.filter(**{name: OuterRef("pk")}) for model, name in holders)
    # A judgment that was kept for one of them holds for a later version that reads the same.
    kept = Exists(Item.objects.filter(kept_for=OuterRef("pk")))
    later = job.project.units.filter(doc=OuterRef("doc"), pk__gt=OuterRef("pk"))
    is_compared = kept & Exists(later.filter(upload__published=True))
    unused = units.filter(*(~Exists(items) for items in uses), ~is_compared).only("pk")
    total, gone, last = units.count(), 0, 0
    while ids := list(units.filter(pk__gt=last).order_by("pk").values_list("pk")[:BATCH_SIZE]):
        with transaction.atomic():
            gone += unused.filter(pk__gt=last, pk__lte=ids[-1][0]).delete()[0]
        last = ids[-1][0]
        job.report_progress(gone / total)
    with job.finishing() as result:
        result["summary"] = f"Cleared away {count_of(gone, 'text')} of an undone import."


def _shown_to_nobody(items: QuerySet[Item]) -> QuerySet[Item]:
    """Imported labels and known answers hold on to a text that no person may have seen."""
    same = {f"item__{name}": OuterRef(name) for name in ("topic", "doc", "unit")}
    dealt = Assignment.objects.filter(
        Q(assessor__name="") | Q(assessor__user__isnull=False), **same
    )
    ruled = Ruling.objects.filter(**{f"dispute__{path}": value for path, value in same.items()})
    return items.filter(~Exists(dealt), ~Exists(ruled), shown=True, end=0)
