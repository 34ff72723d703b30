"""Who sees a model's labels: an owner who is no assessor. Any vote of theirs is then not blind."""

from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet

from judging.assistant.labels import labels_of, on_the_scale, stale_among
from judging.assistant.setting_up import is_at_work
from judging.assistant.spending import UNANSWERED
from judging.corrections.blindness import note_pairs_seen
from judging.models.assistant import Labeller, ModelLabel
from projects import audit
from projects.access import Member, Permission
from projects.counting import Matches
from projects.topics import topic_ids
from qrelsmith.formats.qrels import format_qrels

HIDDEN = (
    "You are an assessor here, and assessors never see a model's grades or replies. "
    "To see them, give up that role under People."
)


def is_hidden_from(member: Member) -> bool:
    return member.can(Permission.JUDGE)


def counts_of(labeller: Labeller) -> dict[str, int]:
    labelled = on_the_scale(labeller).filter(grade__isnull=False).count()
    return {"labelled": labelled, "failed": _failures(labeller).count()}


def grades_of(labeller: Labeller) -> dict[int, int]:
    graded = on_the_scale(labeller).filter(grade__isnull=False)
    return dict(graded.values_list("grade").annotate(Count("pk")).order_by("grade"))  # type: ignore[arg-type]


def listed(labeller: Labeller, *, failed: bool = False, topic: str = "", doc: str = "") -> Matches:
    """Give a page of it to `as_shown`."""
    rows = _failures(labeller) if failed else on_the_scale(labeller).filter(grade__isnull=False)
    rows = rows.filter(topic__key=topic) if topic else rows
    # In the order of an index, which tells nothing of grades or ranks.
    return Matches((rows.filter(doc=doc) if doc else rows).order_by("topic", "doc"))


def as_shown(member: Member, labels: Iterable[ModelLabel]) -> list[ModelLabel]:
    """Each with `stale`, and without what the member must not see."""
    rows = ModelLabel.objects.filter(pk__in=[label.pk for label in labels])
    stale = stale_among(member.project, rows)
    shown = list(rows.select_related("topic", "prompt", "rubric_version").order_by("topic", "doc"))
    for label in shown:
        vars(label)["stale"] = label.pk in stale
        if is_hidden_from(member):
            label.grade, label.reply, label.used_out = None, "", None
    if not is_hidden_from(member):
        note_pairs_seen(member, {(label.topic_id, label.doc) for label in shown})
    return shown


def as_qrels(member: Member, labeller: Labeller) -> str:
    if is_hidden_from(member):
        raise PermissionDenied(HIDDEN)
    labels, topics = labels_of(labeller), topic_ids(member.project)
    note_pairs_seen(member, {(topics[topic], doc) for topic, doc, _ in labels.iter_rows()})
    audit.record_daily(member.project, member.user, "model's labels taken", model=labeller.name)
    return format_qrels(labels).decode()


def _failures(labeller: Labeller) -> QuerySet[ModelLabel]:
    """A call that is on its way is none yet."""
    failed = on_the_scale(labeller).filter(grade=None)
    return failed.exclude(failure=UNANSWERED) if is_at_work(labeller) else failed
