"""Choosing the next item of training or qualifying, and the places of checks."""

from django.db.models import Q, QuerySet

from judging.halts import Halt
from judging.models import Assignment, Purpose, State
from judging.models.quality import KnownAnswer, Pause, QualityPolicy, Standing, Use
from judging.quality import draws
from judging.quality.accuracy import Marker, marker_for
from judging.quality.eligible import Answers, open_to, unanswered
from judging.quality.standing import end_qualifying, halt, unreviewed
from pooling.models import Item
from projects.access import Member
from projects.prepared import first, prepared

_PLACES_KEPT = 20


def training_item(
    member: Member, standing: Standing, marker: Marker, held: list[Assignment]
) -> Item | None:
    """None once the training is over."""
    if held:
        raise Halt("training", "Training", "The next item comes when you have answered this one.")
    left = open_to(member, standing.assessor, marker.in_force, Use.TRAINING)
    return _next_of(left, "put_off", "pk")


def qualifying_item(
    member: Member, standing: Standing, marker: Marker, held: list[Assignment]
) -> Item | None:
    """None once the round is over. A skipped item is replaced, and one put off comes back."""
    size = marker.policy.qualifying_items
    graded = unreviewed(standing, marker, Purpose.QUALIFYING).count()
    if (missing := size - graded - len(held)) > 0:
        left = open_to(member, standing.assessor, marker.in_force, Use.QUALIFYING)
        put_off = left.filter(Q(put_off__gt=0))
        if item := _next_of(put_off if put_off.count() >= missing else left, "put_off"):
            return item
    if held:
        raise Halt("qualifying", "Qualifying round", "Please answer the items that you have first.")
    if 2 * graded >= size:
        end_qualifying(standing, marker)
    else:
        halt(standing, Pause.UNFINISHED)
    return None


def check_item(
    member: Member, standing: Standing, policy: QualityPolicy, coming: Item | None
) -> Item | None:
    assessor = standing.assessor
    topic_ends = coming is None or coming.topic_id != assessor.topic_id
    if topic_ends and (item := _returning(member, standing, at_the_end=coming is None)):
        return item
    # A document's chunks come one after another, so nothing may come between them.
    if coming is None or coming.chunk_number > 1:
        return None
    if not is_place_for_check(policy, assessor.key, coming):
        return None
    where = (coming.topic_id, coming.rubric_id, coming.is_chunk)
    fitting = _fitting_checks(assessor.pk, member.judges_only_dev, *where)
    # A place gets one check. If that was let go it comes again, as work would.
    placed = dict(standing.places).get(coming.pk)
    chosen = first([pk for pk in fitting if placed in (None, pk)])
    item = first(_items(chosen)) if chosen else None
    if item and not placed:
        standing.places = [*standing.places, [coming.pk, item.pk]][-_PLACES_KEPT:]
        standing.save(update_fields=["places"])
    if item and assessor.topic_id != item.topic_id:
        # The work that follows must be of the topic that this check has opened.
        assessor.topic_id = item.topic_id
        assessor.save(update_fields=["topic"])
    return item


def is_place_for_check(policy: QualityPolicy, assessor_key: str, before: Item) -> bool:
    """Drawn for the item and not for the request, so that asking again cannot move a check."""
    # `shuffle` stands for its topic, document and round, and is the same on any installation.
    draw = draws.uniform(policy.seed, assessor_key, before.shuffle)
    # The rate is a share of all items, and checks are among them.
    return draw < policy.check_rate / (1 - policy.check_rate)


def _returning(member: Member, standing: Standing, *, at_the_end: bool) -> Item | None:
    """Like work, a check that was put off comes back at the end of its topic, or else last."""
    assessor = standing.assessor
    later = assessor.assignments.filter(state=State.LATER, purpose=Purpose.CHECK)
    if not at_the_end:
        later = later.filter(item__topic=assessor.topic_id or 0, times_put_off=1)
    if not (items := list(later.values_list("item", flat=True))):
        return None
    waiting = marker_for(member.project).in_force.filter(item__in=items)
    return _next_of(open_to(member, assessor, waiting, Use.CHECK), "put_off")


def _next_of(answers: Answers, *order: str) -> Item | None:
    found = answers.order_by(*order, "item__shuffle").first()
    return found.item if found else None


@prepared
def _fitting_checks(
    assessor: int, dev_only: bool, topic: int, rubric: int, is_chunk: bool
) -> QuerySet[KnownAnswer, int]:
    alike = KnownAnswer.objects.filter(topic=topic, retired=False).exclude(item__rubric__lt=rubric)
    # A whole document among chunks would stand out, and so would the reverse.
    alike = alike.exclude(item__end=0) if is_chunk else alike.filter(item__end=0)
    fresh = unanswered(assessor, alike, Use.CHECK, dev_only=dev_only).filter(Q(put_off=0))
    return fresh.order_by("item__shuffle").values_list("item", flat=True)


@prepared
def _items(pk: int) -> QuerySet[Item]:
    return Item.objects.filter(pk=pk).select_related("topic", "unit")
