"""Moving items to a new scale. What was answered on the old one stays there, as history."""

import uuid
from collections.abc import Sequence
from copy import copy
from operator import attrgetter
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import (
    Case,
    Exists,
    IntegerField,
    Model,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    When,
)
from django.db.models.functions import Coalesce

from judging.consensus import Votes
from judging.models import Assignment, Cause, Dispute, Judgment, Ruling, State
from judging.models.quality import AsideVote
from pooling.models import KNOWN_ANSWER_ROUND, Item, ItemStatus, PoolItem, PoolState
from projects.database import update_rows
from projects.models import Rubric
from projects.rubrics import CARRIED

Row = TypeVar("Row", bound=Model)

# These hold on any scale, and nobody should meet again what they have flagged.
_WITHOUT_GRADE = (State.CANNOT, State.FLAGGED)
_MAPPED = (*_WITHOUT_GRADE, State.JUDGED, State.SURPLUS, State.SET_ASIDE, State.BARRED)


def work_on(rubric: Rubric) -> QuerySet[Item]:
    """Known answers are left out: they belong to the scale on which they were given."""
    items = Item.objects.filter(project=rubric.project_id, rubric=rubric)
    return items.exclude(round=KNOWN_ANSWER_ROUND)


def not_yet_moved(old: Rubric, new: Rubric) -> QuerySet[Item]:
    same = {name: OuterRef(name) for name in ("topic", "doc", "start", "end", "round")}
    return work_on(old).filter(~Exists(Item.objects.filter(rubric=new, **same)))


def with_asks_again(items: QuerySet[Item]) -> "QuerySet[Any]":
    """Add `again`: the votes that its pools ask for, or 0 if they ask for a later round."""
    live = PoolItem.objects.exclude(pool__state=PoolState.CANCELLED)
    same = live.filter(item__topic=OuterRef("topic"), item__doc=OuterRef("doc"))
    later = same.filter(item__round__gt=OuterRef("round"))
    most = live.filter(item=OuterRef("pk")).order_by("-asks").values("asks")[:1]
    return items.annotate(
        again=Case(
            When(Exists(later), then=0),
            default=Coalesce(Subquery(most), 0),
            output_field=IntegerField(),
        )
    )


def retire_trials(old: Rubric) -> None:
    """Skips stay as they are, like those of work, or a person's record would tell them apart."""
    on_old = Assignment.objects.filter(assessor__project=old.project_id, item__rubric__lte=old.pk)
    trials = on_old.filter(item__round=KNOWN_ANSWER_ROUND).exclude(state__in=_WITHOUT_GRADE)
    trials.update(state=State.RETIRED, expires=None)


def in_place_of(retired: Assignment) -> Assignment | None:
    """The same person's assignment to the same item on the present scale, if they have one."""
    place = ("topic_id", "doc", "start", "end", "round")
    same = Item.objects.filter(**{name: getattr(retired.item, name) for name in place})
    theirs = Assignment.objects.filter(assessor=retired.assessor_id, item__in=same)
    return theirs.exclude(state__in=[State.RETIRED, State.BARRED]).order_by("pk").last()


@transaction.atomic
def move(item_ids: Sequence[int], old: Rubric, new: Rubric) -> None:
    """An item that has an answer or a lease is dropped, and a successor takes its place."""
    waiting = not_yet_moved(old, new).filter(pk__in=item_ids)
    touched = Exists(Assignment.objects.filter(item=OuterRef("pk")))
    waiting.filter(~touched).update(rubric=new)
    items = list(with_asks_again(waiting))
    successors = {item.pk: _successor(item, new) for item in items}
    answers = Assignment.objects.filter(item__in=list(successors))
    kept = list(answers.filter(state__in=_MAPPED if new.mapping else _WITHOUT_GRADE))
    for answer in kept:
        successors[answer.item_id].closed |= answer.state == State.FLAGGED
    Item.objects.bulk_create(successors.values())
    _carry_answers(kept, successors, new)
    disputes = Dispute.objects.filter(item__in=list(successors))
    if new.mapping:
        _carry_disputes(list(disputes.select_related("ruling", "suspended")), successors, new)
    else:
        _reopen_the_unpooled(disputes, successors)
    entries = list(PoolItem.objects.filter(item__in=list(successors)))
    for entry in entries:
        entry.item_id = successors[entry.item_id].pk
    update_rows(entries, ["item_id"])
    answers.update(state=State.RETIRED, expires=None)
    # Or the daily cap would count a carried answer twice.
    Assignment.objects.filter(pk__in=[answer.pk for answer in kept]).update(answered=None)
    disputes.update(
        ruling=None, suspended=None, reopened=False, holder=None, held_until=None, flagged=False
    )
    Item.objects.filter(pk__in=list(successors)).update(
        asked=0, extra=0, votes=0, leases=0, status=ItemStatus.DROPPED, changed=True
    )


def _successor(item: Any, new: Rubric) -> Item:
    successor: Item = _copy(item, rubric_id=new.pk, leases=0, changed=True)
    if not new.mapping:
        successor.asked, successor.extra, successor.votes = item.again, 0, 0
        successor.closed = False
        successor.status = ItemStatus.OPEN if item.again else ItemStatus.DROPPED
    return successor


def _carry_answers(answers: list[Assignment], successors: dict[int, Item], new: Rubric) -> None:
    grades: dict[int, int] = dict(new.mapping or [])
    carried = {
        answer.pk: _copy(
            answer,
            public_id=uuid.uuid4(),
            item_id=successors[answer.item_id].pk,
            grade=None if answer.grade is None else grades[answer.grade],
            votes_seen=_mapped(answer.votes_seen, grades) if grades else None,
        )
        for answer in answers
    }
    Assignment.objects.bulk_create(carried.values())
    ways_back = AsideVote.objects.filter(pk__in=list(carried))
    AsideVote.objects.bulk_create(_copy(each, pk=carried[each.pk].pk) for each in ways_back)
    given = Judgment.objects.filter(assignment__in=list(carried)).order_by("pk")
    latest = {judgment.assignment_id: judgment for judgment in given}
    # The time that it took stays with the original, so that it is paid for once.
    copies = [
        _copy(each, assignment_id=carried[pk].pk, seconds=None, submission_key="")
        for pk, each in latest.items()
    ]
    _store_mapped(copies, new)


def _carry_disputes(disputes: list[Dispute], successors: dict[int, Item], new: Rubric) -> None:
    fresh = {"ruling_id": None, "suspended_id": None, "holder_id": None, "held_until": None}
    carried = {
        each.pk: _copy(each, public_id=uuid.uuid4(), item_id=successors[each.item_id].pk, **fresh)
        for each in disputes
    }
    Dispute.objects.bulk_create(carried.values())
    for name in ("suspended", "ruling"):
        _carry_rulings(name, disputes, carried, new)


def _carry_rulings(
    name: str, disputes: list[Dispute], carried: dict[int, Dispute], new: Rubric
) -> None:
    """Those that the disputes hold under this name."""
    standing = sorted(
        filter(None, (getattr(each, name) for each in disputes)), key=attrgetter("pk")
    )
    grades = dict(new.mapping)
    rulings = [
        _copy(each, dispute_id=carried[each.dispute_id].pk, votes=_mapped(each.votes, grades))
        for each in standing
    ]
    _store_mapped(rulings, new)
    column = f"{name}_id"
    update_rows([Dispute(pk=each.dispute_id, **{column: each.pk}) for each in rulings], [column])


def _reopen_the_unpooled(disputes: QuerySet[Dispute], successors: dict[int, Item]) -> None:
    """No pool brings back what only an adjudicator was to grade, so it is reopened."""
    later = Item.objects.filter(
        topic=OuterRef("item__topic"), doc=OuterRef("item__doc"), round__gt=OuterRef("item__round")
    )
    wanted = disputes.filter(Q(reopened=True) | Q(ruling__blind=False))
    wanted = wanted.filter(~Exists(later.exclude(status=ItemStatus.DROPPED)))
    unasked = [successors[each.item_id] for each in wanted if not successors[each.item_id].asked]
    Dispute.objects.bulk_create(
        Dispute(item=item, cause=Cause.REOPENED, reopened=True) for item in unasked
    )


def _store_mapped(copies: Sequence[Judgment | Ruling], new: Rubric) -> None:
    if not copies:
        return
    version, grades = new.versions.get(number=CARRIED), dict(new.mapping)
    dates = [each.created for each in copies]
    for each in copies:
        each.public_id, each.grade, each.rubric_version = uuid.uuid4(), grades[each.grade], version
    model: Any = type(copies[0])
    model.objects.bulk_create(copies)
    # Inserting a row dates it today.
    for each, date in zip(copies, dates, strict=True):
        each.created = date
    update_rows(copies, ["created"])


def _mapped(votes: Votes | None, grades: dict[int, int]) -> Votes | None:
    return votes and [[assessor, grades[grade]] for assessor, grade in votes]


def _copy(row: Row, **changes: Any) -> Row:
    """An unsaved row with the same values, but for the changes."""
    other = copy(row)
    other.pk, other._state.adding = None, True
    for name, value in changes.items():
        setattr(other, name, value)
    return other
