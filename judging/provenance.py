"""Settling every item from one snapshot, with the account of how each grade came about."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median_low
from typing import Any, NamedTuple

from django.utils import timezone

from judging.consensus import Rule, decide
from judging.evidence import gather
from judging.models import Dispute, Judgment, LabelSource, State
from judging.rolling_up import ROLLED_UP, ChunkSet, chunk_id
from pooling.changed_text import Change, changes_among
from pooling.items import items_in_force
from pooling.models import ItemStatus
from projects.database import batches
from projects.models import Project, Unit
from projects.narrowing import listed

PROVISIONAL = "provisional"
UPLOADED = "uploaded"
STALE, KEPT = "stale", "kept"
_COLUMNS: tuple[str, ...] = ("pk", "asked", "topic__key", "doc", "round", "unit__digest")
_COLUMNS += ("start", "end", "chunk_count", "roll_up")


class Line(NamedTuple):
    grade: int
    basis: str
    account: str
    """The line of provenance.jsonl."""
    round: int
    """0 for an uploaded grade."""
    blind: bool
    changed_text: str | None
    """`STALE` or `KEPT`, if its document has changed since it was judged."""


@dataclass
class Contents:
    """What a release will hold."""

    lines: dict[tuple[str, str], Line] = field(default_factory=dict)
    chunks: dict[tuple[str, str], ChunkSet] = field(default_factory=dict)
    statuses: Counter[str] = field(default_factory=Counter)
    unjudged: set[tuple[str, str]] = field(default_factory=set)
    unfinished: set[str] = field(default_factory=set)
    """Topics with an open item or dispute."""
    labellers: set[tuple[str, str, str]] = field(default_factory=set)
    """Topic, assessor's key and source."""
    as_of: datetime = field(default_factory=timezone.now)
    """From before the snapshot, so that every answer that it lacks is dated later."""

    def add(self, topic: str, doc: str, grade: int, basis: str, **account: Any) -> None:
        earlier = self.lines.get((topic, doc))
        # A settled or uploaded grade stands until the round that asks again is settled.
        if basis == PROVISIONAL and earlier and earlier.basis != PROVISIONAL:
            return
        whole = {"topic": topic, "doc": doc, "grade": grade, "basis": basis, **account}
        line = json.dumps(whole, ensure_ascii=False)
        facts = (account.get("round", 0), account.get("blind", True), account.get("changed_text"))
        self.lines[topic, doc] = Line(grade, basis, line, *facts)

    def leave_out(self, is_out: Callable[[str, str], object]) -> None:
        """`is_out` takes a topic and a document, or "" for the whole topic."""
        self.lines = {pair: line for pair, line in self.lines.items() if not is_out(*pair)}
        self.chunks = {pair: some for pair, some in self.chunks.items() if not is_out(*pair)}
        self.unjudged = {pair for pair in self.unjudged if not is_out(*pair)}
        self.labellers = {each for each in self.labellers if not is_out(each[0], "")}

    def add_chunks(self, topic: str, doc: str, chunks: ChunkSet) -> None:
        """Call it round by round, after `add`. Only a finished set gives its document a grade."""
        earlier, line = self.chunks.get((topic, doc)), self.lines.get((topic, doc))
        if earlier is None or _firmness(chunks) >= _firmness(earlier):
            self.chunks[topic, doc] = chunks
        # Within a round, a grade for the whole document comes before a roll-up.
        if chunks.is_finished and (line is None or line.round < chunks.round):
            basis = ROLLED_UP if all(_firmness(chunks)) else PROVISIONAL
            self.add(topic, doc, chunks.grade, basis, **chunks.summary())


def settle_everything(project: Project, rule: Rule, contents: Contents) -> None:
    """Call it inside a snapshot. A later round's grade replaces an earlier one's."""
    sets: dict[tuple[str, str, int], ChunkSet] = {}
    for item, account in _graded_items(project, rule, contents):
        topic, doc = item.topic__key, item.doc
        if not item.end:
            contents.add(topic, doc, **account)
            continue
        blank = ChunkSet(item.round, item.roll_up, item.chunk_count, [])
        name = chunk_id(doc, item.start, item.end, item.unit__digest)
        place = {"topic": topic, "chunk": name, "doc": doc, "start": item.start, "end": item.end}
        sets.setdefault((topic, doc, item.round), blank).accounts.append(place | account)
    for (topic, doc, _), chunks in sets.items():
        contents.add_chunks(topic, doc, chunks)


def _firmness(chunks: ChunkSet) -> tuple[bool, bool]:
    """Whether every chunk has a grade, and whether every one is settled."""
    is_settled = all(chunk["basis"] != PROVISIONAL for chunk in chunks.accounts)
    return chunks.is_finished, chunks.is_finished and is_settled


def _graded_items(
    project: Project, rule: Rule, contents: Contents
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Items with their accounts, by round and in reading order. `contents` counts the rest."""
    people = {each.pk: each for each in project.assessors.all()}
    items = items_in_force(project).order_by("round", "start", "pk")
    changes = {change.item: change for change in changes_among(project, items.order_by())}
    for batch in batches(list(items.values_list(*_COLUMNS, named=True))):
        ids = [item.pk for item in batch]
        changed = _accounts_of([changes[pk] for pk in ids if pk in changes])
        evidence, given = gather(ids), circumstances_of_votes(ids)
        ruled = Dispute.objects.filter(item__in=ids, ruling__isnull=False)
        rulings = {d.item_id: d.ruling for d in ruled.select_related("ruling__rubric_version")}
        for item in batch:
            pk = item.pk
            votes, verdict = evidence[pk].votes, decide(item.asked, evidence[pk], rule)
            contents.statuses[verdict.status] += 1
            if verdict.status in (ItemStatus.OPEN, ItemStatus.DISPUTED):
                contents.unfinished.add(item.topic__key)
            if verdict.status == ItemStatus.EXCLUDED:
                continue
            if verdict.grade is None and not votes:
                if verdict.status != ItemStatus.DROPPED:
                    contents.unjudged.add((item.topic__key, item.doc))
                continue
            account: dict[str, Any] = {"grade": verdict.grade, "basis": verdict.basis}
            if verdict.grade is None:
                account = {"grade": median_low(votes.values()), "basis": PROVISIONAL}
            if verdict.confidence is not None:
                account["confidence"] = verdict.confidence
            account |= {"round": item.round, "content_sha256": item.unit__digest}
            account |= changed.get(pk, {})
            account["votes"] = [
                {"assessor": people[by].key, "grade": votes[by], **given[pk, by]}
                for by in sorted(votes, key=lambda by: people[by].key)
            ]
            account["ruling"], involved = None, [people[by] for by in votes]
            if ruling := rulings.get(pk):
                involved.append(people[ruling.adjudicator_id])
                account["ruling"] = {
                    "adjudicator": involved[-1].key,
                    "grade": ruling.grade,
                    "rubric_version": ruling.rubric_version.number,
                    "flagged": ruling.is_outdated(evidence[pk].sorted_votes, item.asked),
                }
            # A ruling alone decides, whatever its votes were.
            account["blind"] = ruling.blind if ruling else all(v["blind"] for v in account["votes"])
            contents.labellers.update(
                (item.topic__key, e.key, LabelSource.MODEL if e.simulated else LabelSource.PEOPLE)
                for e in involved
            )
            yield item, account


def _accounts_of(changes: list[Change]) -> dict[int, dict[str, Any]]:
    current = Unit.objects.filter(pk__in=listed([change.current for change in changes]))
    digests = dict(current.values_list("pk", "digest"))
    return {
        change.item: {
            "changed_text": KEPT if change.kept else STALE,
            "changed_fields": change.fields,
            "current_sha256": digests[change.current],
        }
        for change in changes
    }


def changed_text_counts(states: Iterable[str | None]) -> dict[str, int]:
    """Of a release's lines. A count that would be 0 is left out."""
    counts = Counter(states)
    named = {"stale": counts[STALE], "stale_kept": counts[KEPT]}
    return {name: count for name, count in named.items() if count}


def circumstances_of_votes(item_ids: list[int]) -> dict[tuple[int, int], dict[str, Any]]:
    """By item and assessor."""
    votes = Judgment.objects.filter(assignment__item__in=item_ids, assignment__state=State.JUDGED)
    rows = votes.order_by("pk").values_list(
        "assignment__item_id", "assignment__assessor_id", "rubric_version__number", "blind"
    )
    return {(item, by): {"rubric_version": n, "blind": blind} for item, by, n, blind in rows}
