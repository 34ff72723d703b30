"""Slots on items. Inside a transaction, these keep votes plus leases within the target."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from judging.models import Assessor, Assignment, Purpose, State
from pooling.models import Item
from projects import jobs
from projects.database import insert_row
from projects.models import Project
from projects.narrowing import tested
from projects.prepared import Update, first, prepared, prepared_update
from projects.topic_turns import touching

LEASE = timedelta(minutes=30)
_RENEWED_AFTER = timedelta(minutes=1)
HAND = 3
"""The most assignments that one person holds: one on the screen, and the rest ready."""
ITEMS_CHANGED = "judging.items_changed"


def lease(item: Item, assessor: Assessor, purpose: Purpose = Purpose.WORK) -> Assignment:
    """Work takes a slot. The database's own constraint refuses one that is not free."""
    slots = int(purpose == Purpose.WORK)
    touching(item.topic_id if slots else None)
    _show(item.pk, slots)
    assignment = first(_earlier(item.pk, assessor.pk)) or Assignment()
    assignment.item, assignment.assessor, assignment.purpose = item, assessor, purpose
    assignment.state, assignment.expires = State.LEASED, timezone.now() + LEASE
    if assignment.pk is None:
        insert_row(assignment)
    else:
        assignment.save()
    return assignment


def renew(held: Sequence[Assignment]) -> None:
    """Not each time, so that a request for the same items seldom has to write."""
    until = timezone.now() + LEASE
    if due := [each for each in held if each.expires and each.expires < until - _RENEWED_AFTER]:
        Assignment.objects.filter(pk__in=[each.pk for each in due]).update(expires=until)


def holds_slot(assignment: Assignment) -> bool:
    return assignment.state == State.LEASED and assignment.purpose == Purpose.WORK


def end_lease(assignment: Assignment, state: State) -> None:
    """Put the assignment in another state, freeing its slot if it holds one."""
    touching(None)  # It may be another person's, who is at work in another topic.
    if holds_slot(assignment):
        # Changed, because a surplus grade may be waiting for the slot.
        Item.objects.filter(pk=assignment.item_id).update(leases=F("leases") - 1, changed=True)
    assignment.state, assignment.expires = state, None
    assignment.save()


def settle_again(item: Item) -> None:
    Item.objects.filter(pk=item.pk).update(changed=True)
    jobs.announce(item.project, ITEMS_CHANGED)


def expire(project: Project, leased: Iterable[Assignment]) -> None:
    if ending := list(leased):
        for assignment in ending:
            end_lease(assignment, State.EXPIRED)
        jobs.announce(project, ITEMS_CHANGED)


def held(project: Project | int) -> QuerySet[Assignment]:
    # Through the assessors: through the items, SQLite would walk every one of them.
    return Assignment.objects.filter(assessor__project=project, state=State.LEASED)


def overdue(project: Project) -> QuerySet[Assignment]:
    """Leases that have run out. They hold their slot until someone wants it."""
    return held(project).filter(expires__lt=timezone.now())


def expire_overdue(project: Project, *, sparing: Assessor) -> None:
    expire(project, _overdue(project.pk, timezone.now(), sparing.pk))


def revoke_excess(items: Sequence[Item]) -> None:
    """Make unsaved items fit their new votes or target. An answer that still comes is surplus."""
    for item in items:
        if item.free_slots < 0:
            touching(None)  # As in `end_lease`.
            newest = item.assignments.filter(state=State.LEASED).order_by("-expires")
            revoked = list(newest.values_list("pk", flat=True)[: -item.free_slots])
            Assignment.objects.filter(pk__in=revoked).update(state=State.EXPIRED, expires=None)
            item.leases -= len(revoked)


@prepared_update
def _show(item: int, slots: int) -> Update:
    return Item.objects.filter(pk=item), {"leases": F("leases") + slots, "shown": True}


@prepared
def _earlier(item: int, assessor: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(item=item, assessor=assessor)


@prepared
def _overdue(project: int, now: datetime, sparing: int) -> QuerySet[Assignment]:
    # From the few leases that have run out, and not from each of the project's assessors.
    theirs = Assessor.objects.filter(pk=OuterRef("assessor"), project=project).exclude(pk=sparing)
    held = tested(Q(state=State.LEASED), Q(Exists(theirs)))
    return Assignment.objects.filter(held, expires__lt=now)
