"""Taking an import's labels out of the vote. Their judgments stay, marked as withdrawn."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from judging import leases
from judging.models import Assessor, Assignment, Judgment, Ruling, State
from judging.models.quality import AsideVote
from pooling.models import Item, PoolItem, PoolState
from projects.database import batches, insert_rows, update_rows
from projects.models import Rubric, Upload
from projects.rubrics import CARRIED

_PLACE = ("topic_id", "doc", "round")


@dataclass
class Withdrawal:
    """What has to change. Make it and carry it out in one transaction."""

    upload: Upload
    leaving: list[int] = field(default_factory=list)
    """Assignments that only this import has answered."""
    restored: list[Assignment] = field(default_factory=list)
    copies: list[tuple[Any, ...]] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    """Unsaved, with their new votes and targets."""


def plan_withdrawal(upload: Upload, rubric: Rubric) -> Withdrawal:
    plan, given = Withdrawal(upload), Judgment.objects.filter(upload=upload)
    answers = Assignment.objects.filter(pk__in=given.values("assignment"))
    answers = answers.exclude(state=State.RETIRED)
    by_item = defaultdict(list)
    for answer in answers.values_list("pk", "item", "assessor", "state", "answered", named=True):
        by_item[answer.item].append(answer)
    others = Upload.objects.filter(project=upload.project_id, pk__lt=upload.pk)
    # Listed, or PostgreSQL would read every judgment in the hope of an early match.
    is_first = not Judgment.objects.filter(upload__in=list(others), withdrawn=False).exists()
    for batch in batches(sorted(by_item), 500):
        items = list(Item.objects.filter(pk__in=batch))
        history, going = {} if is_first else _other_labels(items, upload, rubric), []
        for item in items:
            for answer in by_item[item.pk]:
                if said := history.get((item.pk, answer.assessor)):
                    _restore(plan, answer, said)
                else:
                    going.append(answer)
        _lower(items, going)
        plan.leaving += [answer.pk for answer in going]
        plan.items += items
    return plan


def withdraw(plan: Withdrawal) -> None:
    given = Judgment.objects.filter(upload=plan.upload)
    given.update(withdrawn=True)
    for batch in batches(plan.leaving):
        gone = Assignment.objects.filter(pk__in=batch)
        gone.update(state=State.WITHDRAWN, grade=None, answered=None)
        AsideVote.objects.filter(pk__in=batch).delete()
    update_rows(plan.restored, ["grade", "answered"])
    columns = ("assignment_id", "grade", "comment", "created", "rubric_version_id", "upload_id")
    insert_rows(Judgment, (*columns, "public_id"), plan.copies, restored=True)
    for items in batches(plan.items):
        leases.revoke_excess(items)
        update_rows(items, ["asked", "extra", "votes", "leases", "changed"])
        _never_seen(Item.objects.filter(pk__in=[item.pk for item in items])).update(shown=False)
    # Or the same file could not be imported again.
    voting = Assignment.objects.filter(assessor=OuterRef("pk"), grade__isnull=False)
    named = Assessor.objects.filter(set_aside=True, pk__in=given.values("assignment__assessor"))
    named.filter(~Exists(voting.exclude(state=State.RETIRED))).update(set_aside=False)


def _other_labels(
    items: Sequence[Item], upload: Upload, rubric: Rubric
) -> dict[tuple[int, int], list[Judgment]]:
    """By item and assessor, what other imports said, oldest first and on the present scale."""
    places = {(each.topic_id, each.doc, each.round): each.pk for each in items}
    docs = defaultdict(set)
    for item in items:
        docs[item.topic_id].add(item.doc)
    carrying = dict(_ways_to(rubric))
    twins = {
        pk: (places[place], scale)
        for topic in docs
        for pk, scale, *key in Item.objects.filter(
            topic=topic, doc__in=docs[topic], end=0, rubric__in=list(carrying)
        ).values_list("pk", "rubric", *_PLACE)
        if (place := tuple(key)) in places
    }
    said = Judgment.objects.filter(
        assignment__item__in=list(twins), withdrawn=False, upload__isnull=False
    )
    carried = rubric.versions.filter(number=CARRIED).first()
    found = defaultdict(list)
    for each in said.exclude(upload=upload).select_related("assignment").order_by("pk"):
        twin, scale = twins[each.assignment.item_id]
        if scale != rubric.pk and carried:
            each.grade, each.rubric_version = carrying[scale][each.grade], carried
        found[twin, each.assignment.assessor_id].append(each)
    return found


def _ways_to(rubric: Rubric) -> Iterator[tuple[int, dict[int, int]]]:
    """This scale and each one whose grades were carried to it, with what those became."""
    grades = {grade: grade for grade in rubric.scale}
    scales = Rubric.objects.filter(project=rubric.project_id, pk__lte=rubric.pk)
    for scale in scales.order_by("-pk"):
        yield scale.pk, grades
        if not scale.mapping:
            return
        grades = {old: grades[new] for old, new in scale.mapping}


def _restore(plan: Withdrawal, answer: Any, history: list[Judgment]) -> None:
    """As a new row, since an assignment's latest judgment is the one that speaks for it."""
    last = history[-1]
    time = answer.answered if any(each.created == answer.answered for each in history) else None
    plan.restored.append(Assignment(pk=answer.pk, grade=last.grade, answered=time))
    created = connection.ops.adapt_datetimefield_value(last.created)
    origin = (last.rubric_version_id, last.upload_id, uuid.uuid4().hex)
    plan.copies.append((answer.pk, last.grade, last.comment, created, *origin))


def _lower(items: Sequence[Item], going: Sequence[Any]) -> None:
    """A target falls to what pools ask for, or to the votes and other imports' labels."""
    ids = [item.pk for item in items]
    pooled = PoolItem.objects.filter(item__in=ids).exclude(pool__state=PoolState.CANCELLED)
    asks: dict[int, int] = dict(pooled.values_list("item").annotate(Max("asks")))
    slot_kept = Exists(AsideVote.objects.filter(pk=OuterRef("pk"), lowered_target=False))
    with_slot = Q(state__in=[State.JUDGED, State.SURPLUS]) | Q(slot_kept, state=State.SET_ASIDE)
    imported = Assignment.objects.filter(with_slot, item__in=ids).exclude(assessor__name="")
    gone = {answer.pk for answer in going}
    labels = Counter(item for pk, item in imported.values_list("pk", "item") if pk not in gone)
    lost = Counter(answer.item for answer in going if answer.state == State.JUDGED)
    thinned = {answer.item for answer in going}
    for item in items:
        item.changed = True
        if item.pk in thinned:
            item.votes -= lost[item.pk]
            item.asked = min(item.asked, max(asks.get(item.pk, 0), item.votes, labels[item.pk]))
            item.extra = max(0, item.votes - item.asked)


def _never_seen(items: QuerySet[Item]) -> QuerySet[Item]:
    answers = Assignment.objects.filter(item=OuterRef("pk")).exclude(state=State.WITHDRAWN)
    rulings = Ruling.objects.filter(dispute__item=OuterRef("pk"))
    return items.filter(~Exists(answers), ~Exists(rulings))
