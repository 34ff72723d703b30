"""A project's grades as they stand, with its open disputes and its runs' tops, as arrays."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

import numpy as np

from judging.consensus import Rule, decide
from judging.disputes import open_disputes
from judging.evidence import gather, rule_in_force
from judging.releases import base_grades, bases_of
from pooling.items import items_in_force
from pooling.models import ItemStatus, Run
from pooling.runs import ranking_if_kept, runs_of
from projects.database import batches, snapshot
from projects.exclusions import excluded_in
from projects.models import Project
from projects.other_ids import wording_ids
from qrelsmith.chunks import HIGHEST, roll_up
from qrelsmith.measures import Measure
from qrelsmith.stats.open_grades import OpenGrades, Yardstick
from qrelsmith.stats.pairs import Floats
from qrelsmith.stats.stakes import rolled_up_chances, ruling_chances
from qrelsmith.wordings import Wordings, with_weights

Pair = tuple[str, str]


class Part(NamedTuple):
    """An item: a whole document, or one of its chunks. Grades are levels, from 0."""

    round: int
    chunks: int
    """How many its document has, or 0 for the whole."""
    roll_up: str
    level: int | None
    votes: tuple[int, ...]
    is_settled: bool
    is_ruled: bool
    dispute: int | None
    """If it is open."""


class _Tops(NamedTuple):
    runs: list[Run]
    listed: list[float]
    results: list[tuple[int, int, int]]
    weights: list[float]


@dataclass(frozen=True, eq=False)
class StandingGrades:
    grades: OpenGrades
    disputes: list[list[int]]
    """For each of the open pairs. A document can have several chunks in dispute."""
    runs: list[Run]
    listed: list[float]
    """How many results each run has within the cut-off, graded or not, by their weights."""


def standing_grades(
    project: Project, measure: Measure, *, covers: Callable[[str], bool] = lambda topic: True
) -> StandingGrades | None:
    """What a provisional release would hold for the topics covered. None if that is nothing."""
    with snapshot():
        rule, runs, bases = rule_in_force(project), list(runs_of(project)), bases_of(project)
        yardstick, scale = Yardstick.of(measure, sorted(rule.scale)), sorted(rule.scale)
        wordings, excluded = wording_ids(project), excluded_in(project)
        parts: dict[Pair, list[Part]] = defaultdict(list)
        for pair, part in _parts(project, rule):
            if covers(pair[0]) and not excluded.reason_for(*pair):
                parts[pair].append(part)
    levels = {
        (topic, doc): scale.index(grade)
        for topic, doc, grade, _ in base_grades(bases).iter_rows()
        if covers(topic) and grade in scale and not excluded.reason_for(topic, doc)
    }
    disputed: dict[Pair, list[Part]] = {}
    for pair, some in parts.items():
        is_firm = pair in levels
        for deciding in _complete_sets(some):
            graded = [part.level for part in deciding if part.level is not None]
            is_settled = all(part.is_settled for part in deciding)
            # A settled or uploaded grade stands until the round that asks again is settled.
            if len(graded) == len(deciding) and (is_settled or not is_firm):
                is_firm = is_settled
                levels[pair] = roll_up(graded, deciding[0].roll_up)
            levels.setdefault(pair, len(scale))
            disputed.pop(pair, None)
            if any(part.dispute for part in deciding):
                disputed[pair] = deciding
    if not levels:
        return None
    numbers = {pair: number for number, pair in enumerate(levels)}
    topics = {topic: n for n, topic in enumerate(dict.fromkeys(topic for topic, _ in levels))}
    tops = _tops(runs, numbers, list(topics), wordings, len(yardstick.discounts))
    in_a_top = {number for _, number, _ in tops.results}
    chances: dict[Pair, Floats] = {}
    # Listed documents are ruled on first, and higher, so they are no precedent for the others.
    for is_listed in (True, False):
        alike = [pair for pair, number in numbers.items() if (number in in_a_top) == is_listed]
        ruled = [part for pair in alike for part in parts.get(pair, ()) if part.is_ruled]
        chances |= _chances({p: disputed[p] for p in alike if p in disputed}, ruled, len(scale))
    grades = OpenGrades(
        yardstick,
        topic=np.array([topics[topic] for topic, _ in levels]),
        level=np.array(list(levels.values())),
        open=np.array([numbers[pair] for pair in disputed], np.int64),
        chances=np.array([chances[pair] for pair in disputed]).reshape(-1, len(scale) + 1),
        runs=len(tops.runs),
        results=np.array(tops.results, np.int64).reshape(-1, 3),
        weights=np.array(tops.weights),
    )
    disputes = [[part.dispute for part in some if part.dispute] for some in disputed.values()]
    return StandingGrades(grades, disputes, tops.runs, tops.listed)


def _parts(project: Project, rule: Rule) -> Iterator[tuple[Pair, Part]]:
    """The items that have a grade or a dispute. An unsettled one stands at its lower median."""
    level_of = {grade: level for level, grade in enumerate(sorted(rule.scale))}
    disputes = dict(open_disputes(project).values_list("item_id", "pk"))
    untouched = {"votes": 0, "status__in": [ItemStatus.OPEN, ItemStatus.DROPPED]}
    items = items_in_force(project).exclude(**untouched).order_by("pk")
    rows = items.values_list("pk", "asked", "topic__key", "doc", "round", "chunk_count", "roll_up")
    for batch in batches(rows.iterator()):
        evidence = gather(row[0] for row in batch)
        for pk, asked, topic, doc, round_number, chunks, how in batch:
            known, verdict = evidence[pk], decide(asked, evidence[pk], rule)
            votes = tuple(level_of[grade] for grade in known.votes.values() if grade in level_of)
            if verdict.grade is None:
                level = median_low(votes) if votes else None
            else:
                level = level_of.get(verdict.grade)
            if level is not None or pk in disputes:
                is_settled = verdict.grade is not None
                fate = (level, votes, is_settled, known.ruling in level_of, disputes.get(pk))
                yield (topic, doc), Part(round_number, chunks, how or HIGHEST, *fate)


def _complete_sets(parts: list[Part]) -> list[list[Part]]:
    """Those that can grade the document. As in a release, a later one replaces an earlier."""
    sets: dict[tuple[int, bool], list[Part]] = defaultdict(list)
    for part in parts:
        sets[part.round, not part.chunks].append(part)
    return [some for _, some in sorted(sets.items()) if len(some) >= some[0].chunks]


def _chances(
    disputed: dict[Pair, list[Part]], ruled: list[Part], levels: int
) -> dict[Pair, Floats]:
    votes = [part.votes for some in disputed.values() for part in some if part.dispute]
    precedents = [(part.votes, part.level) for part in ruled if part.level is not None]
    of_disputes = iter(ruling_chances(votes, precedents, levels=levels))
    return {
        pair: rolled_up_chances(
            [part.level for part in some if not part.dispute and part.level is not None],
            [next(of_disputes) for part in some if part.dispute],
            some[0].roll_up,
        )
        for pair, some in disputed.items()
    }


def _tops(
    runs: Sequence[Run], numbers: dict[Pair, int], topics: list[str], wordings: Wordings, depth: int
) -> _Tops:
    """The runs that have any of the topics, their numbers of results, and the graded ones."""
    tops = _Tops([], [], [], [])
    for run in runs:
        if (ranking := ranking_if_kept(run, depth=depth)) is None:
            continue
        ranking = with_weights(ranking, wordings)
        if (top := ranking.filter(ranking["topic"].is_in(topics))).is_empty():
            continue
        for topic, doc, rank, weight in top.select("topic", "doc", "rank", "weight").iter_rows():
            if (topic, doc) in numbers:
                tops.results.append((len(tops.runs), numbers[topic, doc], rank))
                tops.weights.append(weight)
        tops.runs.append(run)
        tops.listed.append(float(top["weight"].sum()))
    return tops
