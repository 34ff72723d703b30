"""What to do about the findings, most useful first."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from qrelsmith.trust.checks import FEWEST_TOPICS, WEAK, Check
from qrelsmith.trust.findings import Findings
from qrelsmith.trust.orders import ALIKE
from qrelsmith.trust.wanted import DEEPER, HOLES, SECOND_VOTES
from qrelsmith.wording import count_of, some_of


@dataclass(frozen=True)
class Advice:
    name: str
    action: str
    reason: str
    pairs: int = 0
    """How many it would have judged. Some advice is not about judging."""


def advice_of(found: Findings, checks: list[Check], pairs: Mapping[str, int]) -> list[Advice]:
    weak = {check.name for check in checks if check.outcome == WEAK}
    return [*_on_judging(found, weak, pairs), *_on_design(found, weak)]


def _on_judging(found: Findings, weak: set[str], pairs: Mapping[str, int]) -> Iterator[Advice]:
    top = f"top {found.hole_depth:,}"
    if pairs[HOLES]:
        holed = sorted((run for run in found.runs if run.holes), key=lambda run: run.judged)
        yield Advice(
            HOLES,
            f"Judge the holes in the {top} of {count_of(len(holed), 'run')}.",
            f"{_on_holes(found)}: {some_of([run.run for run in holed])}.",
            pairs[HOLES],
        )
    topics = [each.topic for each in sorted(found.unfinished, key=lambda each: -each.density)]
    reason = (
        "So much of what was judged is relevant that many more relevant documents are probably "
        "unjudged. That matters most for new runs, and for measures of recall such as AP: "
        f"{some_of(topics)}."
    )
    if pairs[DEEPER]:
        action = f"Judge the next ranks of {count_of(len(topics), 'topic')}."
        yield Advice(DEEPER, action, reason, pairs[DEEPER])
    elif "completeness" in weak:
        action = f"Pool longer or different runs for {count_of(len(topics), 'topic')}."
        yield Advice("more_runs", action, reason)
    if pairs[SECOND_VOTES]:
        yield Advice(
            SECOND_VOTES,
            "Have a second assessor judge a random sample.",
            f"With {count_of(found.judged_twice, 'pair')} judged twice, you cannot tell how much "
            "the grades depend on who gave them.",
            pairs[SECOND_VOTES],
        )


def _on_holes(found: Findings) -> str:
    if found.model_labels:
        return "No person has graded these results, so these runs' scores rest on a model's guesses"
    if found.holes_score_nothing:
        return "An unjudged result counts as not relevant, so these may be better than they score"
    return f"{found.measure} goes by the judged results, so these may score too high or too low"


def _on_design(found: Findings, weak: set[str]) -> Iterator[Advice]:
    if "teams" in weak and (out := found.leave_one_team_out):
        yield Advice(
            "new_runs",
            "Judge each new run's holes before you compare it with the pooled ones.",
            f"Of {count_of(out.relevant, 'relevant document')}, {out.unique_relevant:,} came from "
            "one team alone. A new system will find others, and get nothing for them while they "
            "are unjudged.",
        )
    if "topics" in weak:
        yield Advice("more_topics", "Add topics, or treat close runs as tied.", _on_topics(found))
    if "assessors" in weak and (over := found.over_assessors):
        yield Advice(
            "rubric",
            "Sharpen the rubric where assessors part, and trust only clear leads.",
            f"The votes differ on {over.differing:,} of the {count_of(over.pairs, 'pair')} that "
            "have several, and that is enough to reorder the runs.",
        )


def _on_topics(found: Findings) -> str:
    count = len(found.topics)
    if found.over_topics is None or count < FEWEST_TOPICS:
        return f"A ranking on {count_of(count, 'topic')} hangs on which ones were picked."
    sizes = found.over_topics.by_size
    steps = pairwise(each for each in sizes if each.topics >= count)
    step = next(((less, more) for less, more in steps if more.kendall_tau >= ALIKE), None)
    if step is None:
        return (
            f"Even {sizes[-1].topics:,} topics like these would not bring Kendall's tau to "
            f"{ALIKE}: some runs are too close to be put in order."
        )
    less, more = step
    way = (ALIKE - less.kendall_tau) / (more.kendall_tau - less.kendall_tau)
    enough = math.ceil(less.topics * (more.topics / less.topics) ** way)
    judged = sum(each.judged for each in found.topics) * (enough - count) / count
    return (
        f"About {enough:,} topics like these would bring Kendall's tau to {ALIKE}. Judged as "
        f"thoroughly, the new ones would add some {judged:,.0f} pairs."
    )
