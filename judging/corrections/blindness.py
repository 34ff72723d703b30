"""Whether someone who grades a pair may know its systems, its ranks or its outcome."""

import os
from bisect import bisect_left

from django.db.models import Exists, OuterRef, Q, QuerySet

from judging.models import Assessor, Assignment, Dispute, Judgment, Purpose, Release
from judging.models.corrections import CorrectedPair, Kind
from pooling.models import Item
from projects.access import Member, Permission
from projects.models import Exemplar, Membership, Role


def noting_corrections(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """So that the first answer on an ordinary item needs no query of its own."""
    pair = CorrectedPair.objects.filter(topic=OuterRef("item__topic"), doc=OuterRef("item__doc"))
    return assignments.annotate(corrected=Exists(pair))


def vote_is_blind(assignment: Assignment, grade: int, current: Judgment | None) -> bool:
    """The assignment comes from `noting_corrections`."""
    corrected: bool = vars(assignment)["corrected"]
    item, assessor = assignment.item, assignment.assessor
    if current and (current.grade == grade or not current.blind):
        return current.blind
    if assignment.purpose != Purpose.WORK or not (current or corrected or item.round > 1):
        return True
    if _picked_by(assessor, item, Kind.values) or _saw_an_answer(assessor, item):
        return False
    return not _may_have_seen_results(assessor, item)


def ruling_is_blind(dispute: Dispute, adjudicator: Assessor, grade: int) -> bool:
    """Adjudicators are meant to see votes and rulings, so only systems and ranks count."""
    item, current = dispute.item, dispute.ruling
    if current and current.grade == grade:
        return current.blind
    if _picked_by(adjudicator, item, [kind for kind in Kind.values if kind != Kind.UNDONE]):
        return False
    earlier = dispute.rulings.all()
    if earlier.filter(adjudicator=adjudicator, blind=False).exists():
        return False
    is_change = dispute.reopened or item.round > 1 or earlier.exists()
    return not (is_change and _may_have_seen_results(adjudicator, item))


def holds_pair(release: Release, topic: str, doc: str) -> bool:
    """By bisecting its sorted lines, since the caller holds the write lock."""
    wanted = [topic.encode(), doc.encode()]
    with release.qrels.storage.open(release.qrels.name, "rb") as file:

        def pair_from(offset: int) -> list[bytes]:
            """That of the first line which starts at the offset or later."""
            file.seek(max(0, offset - 1))
            if offset:
                file.readline()
            fields: list[bytes] = file.readline().split(b" ")
            return fields[:3:2] if fields[1:] else [b"\xff"]

        size = file.seek(0, os.SEEK_END)
        return pair_from(bisect_left(range(size), wanted, key=pair_from)) == wanted


def _picked_by(assessor: Assessor, item: Item, kinds: list[str]) -> bool:
    pairs = CorrectedPair.objects.filter(topic=item.topic_id, doc=item.doc)
    return pairs.filter(
        correction__made_by=assessor.user_id or 0, correction__kind__in=kinds
    ).exists()


def _saw_an_answer(assessor: Assessor, item: Item) -> bool:
    """The votes of an earlier round, a training item's grade, or an example in the rubric."""
    pair = {"topic": item.topic_id, "doc": item.doc}
    theirs = Assignment.objects.filter(assessor=assessor, item__in=Item.objects.filter(**pair))
    shown = Q(votes_seen__isnull=False) | Q(purpose=Purpose.TRAINING, grade__isnull=False)
    return theirs.filter(shown).exists() or Exemplar.objects.filter(**pair).exists()


def _may_have_seen_results(assessor: Assessor, item: Item) -> bool:
    project = item.project
    held = Membership.objects.filter(project=project, user=assessor.user_id or 0)
    if not (roles := frozenset(map(Role, held.values_list("role", flat=True)))):
        return False
    assert assessor.user is not None
    if not Member(assessor.user, project, roles).can(Permission.SEE_RESULTS):
        return False
    keys = [item.topic.key, *item.topic.earlier_ids.values_list("key", flat=True)]
    releases = project.releases.order_by("-pk")
    return any(holds_pair(release, key, item.doc) for release in releases for key in keys)
