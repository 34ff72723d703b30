"""Five questions about the qrels, each answered in a sentence, and the verdict that they give."""

from dataclasses import dataclass

from qrelsmith.trust.completeness import DENSE_ABOVE
from qrelsmith.trust.findings import Findings
from qrelsmith.trust.orders import ALIKE
from qrelsmith.trust.stability import Stability
from qrelsmith.trust.teams import LeftOut
from qrelsmith.wording import count_of

HOLDS, WEAK, UNKNOWN = "holds", "weak", "unknown"
GREATEST_CHANGE = 0.05
MOST_UNFINISHED = 0.2
FEWEST_TOPICS = 10
LEAST_JUDGED_TWICE = 0.5
_NO_RANKING = "A ranking needs two runs whose scores differ."
_QUESTIONS = {
    "holes": "Are the runs' results judged?",
    "topics": "Would other topics give the same ranking?",
    "assessors": "Would other assessors?",
    "teams": "Is it fair to a team that was not pooled?",
    "completeness": "Were most relevant documents found?",
}
_DOUBTS = {
    "holes": "some runs have unjudged results",
    "topics": "other topics could reorder it",
    "assessors": "other assessors could reorder it",
}

_Answer = tuple[str, str]


@dataclass(frozen=True)
class Check:
    name: str
    question: str
    outcome: str
    finding: str


def checks_of(found: Findings) -> list[Check]:
    answers = (_holes, _topics, _assessors, _teams, _completeness)
    return [
        Check(name, question, *answer(found))
        for (name, question), answer in zip(_QUESTIONS.items(), answers, strict=True)
    ]


def verdict_of(found: Findings, checks: list[Check]) -> str:
    outcome = {check.name: check.outcome for check in checks}
    if len(found.runs) < 2:
        ranking = "There is no ranking to check yet."
    elif doubts := [text for name, text in _DOUBTS.items() if outcome[name] == WEAK]:
        listed = ", and ".join(filter(None, [", ".join(doubts[:-1]), doubts[-1]]))
        ranking = f"Read the ranking by {found.measure} with care: {listed}."
    elif outcome["topics"] == UNKNOWN:
        ranking = f"{found.measure} does not tell these runs apart."
    else:
        but = ", as far as it can be checked" if outcome["assessors"] == UNKNOWN else ""
        ranking = f"The ranking by {found.measure} is firm{but}."
    if WEAK in (outcome["holes"], outcome["teams"], outcome["completeness"]):
        return f"{ranking} A new run may score too low until its holes are judged."
    if UNKNOWN in (outcome["teams"], outcome["completeness"]):
        return f"{ranking} Whether a new run would be scored fairly cannot be told."
    return f"{ranking} A new run like these should be scored fairly."


def _holes(found: Findings) -> _Answer:
    top = f"top {found.hole_depth:,}"
    if not found.runs:
        return UNKNOWN, "No run has results for these topics."
    if not (poor := found.poorly_judged):
        how = "at least 99%" if any(run.holes for run in found.runs) else "fully"
        return HOLDS, f"Every run's {top} is {how} judged."
    return WEAK, (
        f"The {top} is less than 99% judged for {len(poor):,} of "
        f"{count_of(len(found.runs), 'run')}. {poor[0].run} has the largest share of holes: "
        f"{poor[0].holes:,} of {count_of(poor[0].results, 'result')}."
    )


def _topics(found: Findings) -> _Answer:
    if len({run.place for run in found.runs}) < 2:
        return UNKNOWN, _NO_RANKING
    if found.over_topics is None or len(found.topics) < FEWEST_TOPICS:
        topics = count_of(len(found.topics), "topic")
        return WEAK, f"With only {topics}, a ranking says little about other topics."
    return _steadiness(found.over_topics, "With the topics drawn again")


def _assessors(found: Findings) -> _Answer:
    if not found.judged_twice:
        return UNKNOWN, "No pair has two votes, so there is no other assessor's grade to try."
    if (over := found.over_assessors) is None:
        return UNKNOWN, _NO_RANKING
    outcome, finding = _steadiness(over, "With one assessor's votes for each topic")
    if outcome == HOLDS and over.share_of_top < LEAST_JUDGED_TWICE:
        return UNKNOWN, (
            f"{finding} But only {over.share_of_top:.0%} of the pairs at the top of the runs have "
            "two votes, and the others could not vary."
        )
    return outcome, finding


def _steadiness(over: Stability, how: str) -> _Answer:
    return HOLDS if over.kendall_tau >= ALIKE else WEAK, (
        f"{how}, Kendall's tau to this ranking is {over.kendall_tau:.3f} on average, and the first "
        f"run stays first in {round(over.first_holds * over.draws):,} of {over.draws:,} draws."
    )


def _teams(found: Findings) -> _Answer:
    if not found.has_every_run:
        return UNKNOWN, "This takes every team's runs, so only an owner's report has it."
    if (out := found.leave_one_team_out) is None:
        return UNKNOWN, "Leaving a team out takes pooled runs from at least two."
    worst = max(out.runs, key=_relative_change)
    if not _relative_change(worst):
        finding = "No run's score rests on documents that only its own team found."
    else:
        moves = f", and from place {worst.place:,} to {worst.place_without:,}"
        finding = (
            f"Without the documents that only its team found, {worst.run} changes most: from "
            f"{worst.value:.3f} to {worst.value_without:.3f}{moves if worst.places_lost else ''}."
        )
    if out.kendall_tau is not None:
        finding += f" With every run scored that way, Kendall's tau is {out.kendall_tau:.3f}."
    if _relative_change(worst) > GREATEST_CHANGE or _is_unlike(out.kendall_tau):
        return WEAK, finding
    if team := next((each for each in out.teams if _is_unlike(each.kendall_tau)), None):
        return WEAK, f"{finding} But without {team.team} alone, it is {team.kendall_tau:.3f}."
    return HOLDS, finding


def _is_unlike(tau: float | None) -> bool:
    return tau is not None and tau < ALIKE


def _relative_change(run: LeftOut) -> float:
    return abs(run.change) / max(abs(run.value), abs(run.value_without)) if run.change else 0


def _completeness(found: Findings) -> _Answer:
    topics = found.topics
    finding = (
        f"In {sum(each.is_dense for each in topics):,} of {count_of(len(topics), 'topic')}, over "
        f"{DENSE_ABOVE:.0%} of the judged documents are relevant."
    )
    if any(each.deepest_judged is not None for each in topics):
        still = sum(each.is_still_finding for each in topics)
        finding += f" In {still:,}, the deepest judged ranks still find many."
    if len(found.unfinished) > MOST_UNFINISHED * len(topics):
        return WEAK, finding
    # A topic with a hole at rank 1 has no deepest ranks, and so could not show that sign.
    doubtful = sum(each.is_unfinished or not each.complete_to for each in topics)
    if doubtful <= MOST_UNFINISHED * len(topics):
        return HOLDS, finding
    return UNKNOWN, f"{finding} What deeper ranks would find cannot be told from these runs."
