"""Where a pair stands now: each of its items, and the grade that a release would give it."""

import json
from dataclasses import dataclass
from typing import Any

from django.utils.text import Truncator

from judging.consensus import Evidence, Verdict, decide
from judging.evidence import gather, rule_in_force
from judging.models import Cause, Dispute
from judging.provenance import UPLOADED, Contents, circumstances_of_votes
from judging.release_lines import Account
from judging.rolling_up import ChunkSet
from pooling.models import KNOWN_ANSWER_ROUND, Item, ItemStatus, PoolState
from projects.models import Topic
from projects.rubrics import current_rubric
from qrelsmith.wording import count_of
from workflows.finding.cover import items_of
from workflows.finding.criteria import Status
from workflows.finding.reasons import basis_in_words, votes_in_words
from workflows.finding.released import Released

_LONGEST_REASON = 200


@dataclass(frozen=True)
class Standing:
    """An item on the scale in force."""

    item: Item
    evidence: Evidence
    verdict: Verdict
    dispute: Dispute | None
    names: dict[int, str]
    votes_are_blind: bool

    @property
    def status(self) -> str:
        return Status.RULED.value if self.verdict.basis == "ruling" else self.verdict.status.value

    @property
    def account(self) -> Account:
        votes = [{"by": self.names[by], "grade": n} for by, n in self.evidence.votes.items()]
        ruling, said = self.dispute.ruling if self.dispute else None, {}
        if ruling:
            # An owner who corrects a grade gives the reason there, out of the judges' sight.
            given = ruling.reason or "".join(
                ruling.corrections.values_list("reason", flat=True)[:1]
            )
            reason = Truncator(" ".join(given.split())).chars(_LONGEST_REASON)
            said = {"by": self.names[ruling.adjudicator_id], "reason": reason}
        settled = {"grade": self.verdict.grade, "basis": self.verdict.basis}
        blind = ruling.blind if ruling else self.votes_are_blind
        return {**settled, "round": self.item.round, "votes": votes, "ruling": said, "blind": blind}

    @property
    def why(self) -> str:
        """A clause that explains its grade, or its lack of one."""
        item, status, votes = self.item, self.verdict.status, self.account["votes"]
        if status == ItemStatus.SETTLED:
            return basis_in_words(self.account)
        if status == ItemStatus.EXCLUDED:
            return "it is excluded"
        if status == ItemStatus.DROPPED:
            pooled = item.entries.filter(pool__state=PoolState.CANCELLED).exists()
            return "its pool was cancelled" if pooled else "no pool asks for it, and no vote stands"
        if status == ItemStatus.DISPUTED:
            cause = Cause(self.verdict.basis).label.removesuffix(".").lower()
            after = f" after {votes_in_words(votes)}" if votes else ""
            return f"it waits for an adjudicator{after}: {cause}"
        if item.lacks:
            return f"nobody can judge it until the text of its {item.lacks} is uploaded"
        if self.verdict.wants_extra_vote:
            return f"no grade has a majority of {votes_in_words(votes)}, so it waits for one more"
        paused = ", and its pool is paused" * (item.ceiling is not None)
        return f"it has {len(votes):,} of the {count_of(item.asked, 'vote')} asked for{paused}"


def standings(topic: Topic, doc: str, names: dict[int, str]) -> list[Standing]:
    """By round, and in reading order. They are settled here, since the job may be behind."""
    in_force = items_of(topic, doc).filter(rubric=current_rubric(topic.project).rubric_id)
    work = in_force.exclude(round=KNOWN_ANSWER_ROUND).select_related("topic")
    items = list(work.order_by("round", "start", "end"))
    evidence, rule = gather(item.pk for item in items), rule_in_force(topic.project)
    disputes = {
        d.item_id: d for d in Dispute.objects.filter(item__in=work).select_related("ruling")
    }
    given = circumstances_of_votes(list(evidence))
    not_blind = {item for (item, _), vote in given.items() if not vote["blind"]}
    return [
        Standing(
            item,
            known,
            decide(item.asked, known, rule),
            disputes.get(pk),
            names,
            pk not in not_blind,
        )
        for item, (pk, known) in zip(items, evidence.items(), strict=True)
    ]


def present_account(items: list[Standing], released: list[Released]) -> Account:
    """The line that the next release would have, or nothing. Its own rules pick among rounds."""
    contents, sets = Contents(), dict[int, ChunkSet]()
    for each in reversed(released):
        if each.release.is_base and each.is_judged:
            contents.add("", "", each.line["grade"], UPLOADED, release=each.release.name)
    for settled in (each for each in items if each.verdict.grade is not None):
        item, account = settled.item, settled.account
        if not item.is_chunk:
            contents.add("", "", **account)
            continue
        place: dict[str, Any] = dict.fromkeys(("chunk", "start", "end", "content_sha256"))
        blank = ChunkSet(item.round, item.roll_up, item.chunk_count, [])
        sets.setdefault(item.round, blank).accounts.append(place | account)
    for chunks in sets.values():
        contents.add_chunks("", "", chunks)
    return next((json.loads(line.account) for line in contents.lines.values()), {})


def why_unfinished(items: list[Standing]) -> str:
    """Of the latest round that anyone waits for. Empty if there is none."""
    waiting = [each for each in items if each.status in (Status.OPEN, Status.DISPUTED)]
    if not waiting:
        return ""
    last = waiting[-1]
    if last.item.chunk_count <= 1:
        return last.why
    left = sum(each.item.is_chunk and each.item.round == last.item.round for each in waiting)
    verb = "is" if left == 1 else "are"
    return f"{left:,} of its {last.item.chunk_count:,} chunks {verb} not settled"
