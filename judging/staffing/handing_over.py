"""Passing an absent person's topics to someone else."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from judging import leases
from judging.judgments import GRADED
from judging.models import Assignment, Dispute, Purpose, State
from judging.staffing.allocating import require_assessor
from judging.staffing.allocations import Share
from judging.staffing.changes import Change
from judging.staffing.workload import Workload, open_items, workforce_of
from projects import audit
from projects.access import Member
from projects.consequences import Consequences
from projects.database import batches
from projects.errors import Refusal
from projects.models import Project, User
from qrelsmith.wording import count_of, some_of


@dataclass(frozen=True)
class HandOver:
    change: Change
    giver: User
    receiver: User | None
    """None where the topics are only given up."""
    moved: set[int]
    still_shared: set[int]
    """Topics that the giver had begun, and that stay open to anyone."""


def plan(by: Member, giver: User, to: str | None, *, is_leaving: bool = False) -> HandOver:
    """It moves what the giver was given, and what they alone had begun if one person can end it."""
    work = workforce_of(by.project)
    staffing = work.staffing
    receiver = None if to is None else require_assessor(staffing, to, field="to")
    if receiver == giver:
        raise Refusal("Choose someone else to hand the topics to.", field="to")
    share, moved = staffing.share_of(giver.pk), staffing.topics_of(giver.pk)
    begun = begun_by(by.project, giver, work)
    staffing = staffing.with_share(giver.pk, Share(only_own=share.only_own and not is_leaving))
    met: set[int] = set()
    if receiver:
        alone = _for_one_person(by.project, begun, giver, receiver, work)
        moved |= alone
        grown = staffing.share_of(receiver.pk).plus(share.topics | alone, share.segments)
        staffing = staffing.with_share(receiver.pk, grown)
        met = moved & _topics_in(_answers_of(by.project, receiver))
    if is_leaving:
        staffing = staffing.without_assessor(giver.pk)
    return HandOver(
        Change.to(staffing, by, work, reading=met), giver, receiver, moved, begun - moved
    )


def begun_by(project: Project, user: User, work: Workload) -> set[int]:
    """The unfinished topics that are given to nobody, and that the person has worked on."""
    unfinished = project.topics.filter(Exists(open_items().filter(topic=OuterRef("pk"))))
    worked_on = _topics_in(_work_among(_answers_of(project, user))) - work.staffing.given().keys()
    return worked_on.intersection(unfinished.values_list("pk", flat=True))


def consequences_of(planned: HandOver) -> Consequences:
    project, giver = planned.change.by.project, planned.giver
    changes = [*on_topics(planned), on_hand(project, giver), on_disputes(project, giver)]
    staffing, shared = planned.change.staffing, planned.still_shared
    is_kept = staffing.share_of(giver.pk).only_own
    later = "no topics until you give them some" if is_kept else "topics that are given to nobody"
    return Consequences.of(
        list(filter(None, changes)) or [f"Nothing: {giver} has no topics, and holds no items."],
        [
            on_judgments(project, giver),
            shared
            and f"Any assessor can take up {planned.change.topics(shared)} that {giver} began.",
            giver.pk in staffing.assessors and f"{giver} is still an assessor, and gets {later}.",
        ],
    )


def on_topics(planned: HandOver) -> list[str]:
    change, receiver, moved = planned.change, planned.receiver, planned.moved
    tags = some_of(sorted(change.before.staffing.share_of(planned.giver.pk).segments))
    sentences: list[object]
    if receiver is None:
        kept = moved & change.staffing.given().keys()
        sentences = [
            moved - kept
            and f"Any assessor who is not kept to their own gets {change.topics(moved - kept)}.",
            kept and f"The others who have {change.topics(kept)} go on alone.",
            tags and f"{planned.giver} gives up {tags}.",
        ]
    else:
        voted = [lot for lot in change.after.lots if lot.topic in moved and receiver.pk in lot.done]
        closed = moved.intersection(change.after.unable.get(receiver.pk, ()))
        sentences = [
            moved and f"{receiver} is given {change.topics(moved)}.",
            tags and f"{receiver} also gets any later topic of {tags}.",
            voted
            and f"{receiver} has already answered {change.items(sum(lot.items for lot in voted))} "
            f"of {change.topics({lot.topic for lot in voted})}, and cannot vote twice.",
            closed and f"{receiver} cannot be dealt {change.topics(closed)}.",
        ]
    return [each for each in sentences if isinstance(each, str) and each] + change.on_shortages()


def on_hand(project: Project, user: User) -> str:
    held = _hand(project, user).count()
    return f"It frees the {count_of(held, 'item')} that {user} holds." if held else ""


def on_disputes(project: Project, user: User) -> str:
    held = _disputes(project, user).count()
    return f"It frees the {count_of(held, 'dispute')} that {user} holds." if held else ""


def on_judgments(project: Project, user: User) -> str:
    """With answers to checks, so that the count tells nothing about them."""
    answers = _answers_of(project, user)
    given = answers.filter(state__in=[*GRADED, State.TESTED, State.SET_ASIDE]).count()
    return f"The {count_of(given, 'judgment')} that {user} has given." if given else ""


@transaction.atomic
def hand_over(planned: HandOver) -> None:
    by, giver = planned.change.by, planned.giver
    if any(
        [free_hand(by.project, giver), free_disputes(by.project, giver), planned.change.store()]
    ):
        to = {"to": planned.receiver.username} if planned.receiver else {}
        detail = {"username": giver.username, **to, "topics": len(planned.moved)}
        audit.record(by.project, by.user, "topics handed over", **detail)


def free_hand(project: Project, user: User) -> int:
    held = list(_hand(project, user))
    leases.expire(project, held)
    return len(held)


def free_disputes(project: Project, user: User) -> int:
    return _disputes(project, user).update(holder=None, held_until=None)


def _for_one_person(
    project: Project, begun: set[int], giver: User, receiver: User, work: Workload
) -> set[int]:
    """Giving the others to one person would strand votes, or take a topic from a colleague."""
    if not begun:
        return set()
    colleagues = work.staffing.assessors - {giver.pk, receiver.pk}
    theirs = Assignment.objects.filter(item__topic=OuterRef("pk"), assessor__user__in=colleagues)
    unshared = project.topics.filter(~Exists(_work_among(theirs)))
    alone = {
        pk
        for some in batches(begun.difference(work.unable.get(receiver.pk, ())))
        for pk in unshared.filter(pk__in=some).values_list("pk", flat=True)
    }
    lots = work.reading(project, alone).lots
    return alone - {lot.topic for lot in lots if lot.missing > 1 or receiver.pk in lot.done}


def _answers_of(project: Project, user: User) -> QuerySet[Assignment]:
    return Assignment.objects.filter(assessor__project=project, assessor__user=user)


def _work_among(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    begun = [*GRADED, State.LEASED, State.LATER, State.CANNOT, State.FLAGGED]
    return assignments.filter(purpose=Purpose.WORK, state__in=begun)


def _topics_in(assignments: QuerySet[Assignment]) -> set[int]:
    return set(assignments.values_list("item__topic", flat=True).distinct())


def _hand(project: Project, user: User) -> QuerySet[Assignment]:
    return leases.held(project).filter(assessor__user=user)


def _disputes(project: Project, user: User) -> QuerySet[Dispute]:
    return Dispute.objects.filter(holder__project=project, holder__user=user)
