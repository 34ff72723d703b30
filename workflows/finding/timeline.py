"""All that has happened to a topic and document, in the order of time. It is for owners."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet

from judging.corrections.history import events_of
from judging.models import Assignment, Cause, Dispute, Judgment, Purpose, Ruling, State
from judging.models.quality import KnownAnswer
from pooling.models import KNOWN_ANSWER_ROUND, Item, ItemStatus, Pool, PoolState
from projects.models import Topic
from projects.other_ids import ids_of
from projects.rubrics import CARRIED, current_rubric
from qrelsmith.wording import count_of
from workflows.finding.cover import items_of
from workflows.finding.released import Released

FATES: dict[str, str] = {
    State.SURPLUS: "surplus",
    State.SET_ASIDE: "set aside",
    State.WITHDRAWN: "withdrawn",
}
WITHOUT_GRADE: dict[str, str] = {
    State.CANNOT: "Could not judge it",
    State.FLAGGED: "Flagged it",
    State.LATER: "Put it off",
}


@dataclass(frozen=True)
class Event:
    time: datetime | None
    """None where it is not on record."""
    kind: str
    what: str
    by: str = ""
    grade: int | None = None
    comment: str = ""
    evidence: Sequence[str] = ()
    blind: bool | None = None
    fate: str = ""
    """Why it does not count, if it does not."""
    place: str = ""
    after: datetime | None = None
    """Orders an event that has no time."""


def place_of(round: int, chunk_number: int, chunk_count: int, *, on_scale: bool = True) -> str:
    """Empty for a whole document's first round, which is all that most pairs have."""
    parts = [
        f"round {round}" * (round > 1),
        f"chunk {chunk_number:,} of {chunk_count:,}" * bool(chunk_count),
        "earlier scale" * (not on_scale),
    ]
    return ", ".join(filter(None, parts))


def history_of(
    topic: Topic, doc: str, names: dict[int, str], released: list[Released]
) -> list[Event]:
    items, scale = items_of(topic, doc), current_rubric(topic.project).rubric_id
    by_item = defaultdict(list)
    for item_id, event in _answers(items, names):
        by_item[item_id].append(event)
    for dispute in Dispute.objects.filter(item__in=items).select_related("item"):
        by_item[dispute.item_id] += _adjudication(dispute, names, by_item[dispute.item_id])
    for known in KnownAnswer.objects.filter(item__in=items):
        by_item[known.item_id].insert(0, _known_answer(known, by_item[known.item_id]))
    events = list(_pools(topic, items))
    for each in events_of(topic, doc):
        events.append(Event(each.when, "correction", each.what, each.by, comment=each.reason))
    for item in items.order_by("rubric", "round", "start"):
        parts = (item.round, item.chunk_number, item.chunk_count)
        place = place_of(*parts, on_scale=item.rubric_id == scale)
        events += [replace(event, place=place) for event in by_item[item.pk]]
    events += [*_exclusions(topic, doc), *_releases(released)]
    last = max(filter(None, (event.time for event in events)), default=topic.project.created)
    return sorted(events, key=lambda event: event.time or event.after or last)


def _answers(items: QuerySet[Item], names: dict[int, str]) -> Iterator[tuple[int, Event]]:
    given = defaultdict(list)
    judgments = Judgment.objects.filter(assignment__item__in=items).order_by("pk")
    for judgment in judgments.select_related("rubric_version", "upload"):
        given[judgment.assignment_id].append(judgment)
    for answer in Assignment.objects.filter(item__in=items).order_by("pk"):
        by, grades = names[answer.assessor_id], given[answer.pk]
        is_taken_over = any(each.comment == answer.note for each in grades)
        if answer.state in WITHOUT_GRADE or (answer.note and not is_taken_over):
            what, first = WITHOUT_GRADE.get(answer.state, "Left a note"), next(iter(grades), None)
            note = Event(answer.answered, "note", what, by, comment=answer.note)
            yield answer.item_id, replace(note, after=first.created if first else None)
        for before, judgment in zip([None, *grades], grades, strict=False):
            fate = FATES.get(answer.state, "") if judgment is grades[-1] else "replaced"
            fate = FATES[State.WITHDRAWN] if judgment.withdrawn else fate
            yield answer.item_id, replace(_vote(answer, judgment, before), by=by, fate=fate)


def _vote(answer: Assignment, judgment: Judgment, before: Judgment | None) -> Event:
    what = f"Graded it {judgment.grade}"
    if judgment.rubric_version.number == CARRIED:
        what = f"Grade mapped to {judgment.grade} on the new scale"
    elif judgment.restored:
        what = f"The earlier grade {judgment.grade} stands again"
    elif before and before.grade != judgment.grade:
        what = f"Changed the grade from {before.grade} to {judgment.grade}"
    elif before:
        what = f"Kept the grade {judgment.grade}"
    if answer.purpose != Purpose.WORK:
        what += " as a check" if answer.purpose == Purpose.CHECK else f" in {answer.purpose}"
    if judgment.upload:
        what += f", imported from {judgment.upload.filename}"
    quotes = [passage["quote"] for passage in judgment.evidence]
    said = (judgment.grade, judgment.comment, quotes, None if judgment.upload else judgment.blind)
    return Event(judgment.created, "vote", what, "", *said)


def _adjudication(dispute: Dispute, names: dict[int, str], answers: list[Event]) -> list[Event]:
    rulings = list(Ruling.objects.filter(dispute=dispute).order_by("pk"))
    events = []
    for ruling in rulings:
        is_carried = ruling.rubric_version.number == CARRIED
        what = "Ruling mapped to {} on the new scale" if is_carried else "Ruled {}"
        fate = "" if ruling.pk == dispute.ruling_id else "no longer stands"
        said: dict[str, Any] = {"comment": ruling.reason, "blind": ruling.blind, "fate": fate}
        by = names[ruling.adjudicator_id]
        what = what.format(ruling.grade)
        events.append(Event(ruling.created, "ruling", what, by, ruling.grade, **said))
    # A correction has an event of its own.
    if dispute.reopened or dispute.cause in (Cause.REOPENED, Cause.CORRECTED):
        return events
    # When a dispute began is not recorded: it follows the answers that came before its ruling.
    times = [e.time for e in answers if e.time and not (rulings and e.time > rulings[0].created)]
    is_over = not rulings and dispute.item.status != ItemStatus.DISPUTED
    what, fate = f"Disputed. {dispute.get_cause_display()}", "ended without a ruling" * is_over
    after = max(times, default=rulings[0].created if rulings else None)
    return [Event(None, "dispute", what, fate=fate, after=after), *events]


def _known_answer(known: KnownAnswer, answers: list[Event]) -> Event:
    what = f"Made a known answer, {known.grade}, for {known.get_use_display().lower()}"
    first = min(filter(None, (each.time for each in answers)), default=None)
    more: dict[str, Any] = {"comment": known.explanation, "fate": "retired" * known.retired}
    return Event(None, "known_answer", what, grade=known.grade, after=first, **more)


def _pools(topic: Topic, items: QuerySet[Item]) -> Iterator[Event]:
    work = items.exclude(round=KNOWN_ANSWER_ROUND)
    asked = Pool.objects.filter(entries__item__in=work).order_by("number", "entries__asks")
    trail = topic.project.audit_events.filter(action="overlap changed").order_by("pk")
    changed = {entry.detail["pool"]: entry.created for entry in trail}
    for pool, asks in {p: p.asks for p in asked.annotate(asks=F("entries__asks"))}.items():
        # What was added by hand has an event of its own, with its own time.
        if pool.by_hand:
            continue
        name, votes = f"Pool {pool.number}", count_of(asks, "vote")
        # What it asked of this item before a change is not on record.
        what = f"{name} picked it" if pool.number in changed else f"{name} asked for {votes}"
        yield Event(pool.created, "pool", what, fate=pool.state * (pool.state != PoolState.OPEN))
        if when := changed.get(pool.number):
            yield Event(when, "pool", f"{name}, with its overlap changed, asked for {votes}")


def _exclusions(topic: Topic, doc: str) -> Iterator[Event]:
    """Those that have been lifted are known only from the audit trail."""
    ids, latest = ids_of(topic), dict[str, Event]()
    trail = topic.project.audit_events.filter(action__in=["excluded", "brought back"])
    for entry in trail.select_related("actor").order_by("pk"):
        scope = entry.detail.get("doc", "")
        if entry.detail.get("topic") in ids and scope in ("", doc):
            if scope in latest:
                yield latest[scope]
            what = entry.action.capitalize() + ", with its whole topic" * (not scope)
            by = entry.actor.username if entry.actor else ""
            latest[scope] = Event(entry.created, "exclusion", what, by)
    reasons = dict(topic.exclusions.values_list("doc", "reason")) if topic.pk else {}
    for scope, event in latest.items():
        yield replace(event, comment=reasons.get(scope, ""))


def _releases(released: list[Released]) -> Iterator[Event]:
    """Only where the grade is new. The list of releases has the rest."""
    before = None
    for each in reversed(released):
        if each.is_judged and (each.grade, each.is_filled) != before:
            verb = "Uploaded" if each.release.uploaded else "Released"
            verb += " with a model's label," * each.is_filled
            what = f"{verb} as {each.grade} in {each.release.name}"
            fate = "withdrawn" * bool(each.release.withdrawn)
            yield Event(each.release.created, "release", what, grade=each.grade, fate=fate)
            before = each.grade, each.is_filled
