"""Leave-one-team-out the slow and plain way, with sets, dictionaries and pytrec_eval."""

from collections import defaultdict
from typing import NamedTuple

import pytrec_eval
from scipy.stats import kendalltau

Qrels = dict[tuple[str, str], int]
Lists = dict[str, list[str]]
"""A run's documents by topic, best first."""


class Plain(NamedTuple):
    runs: dict[str, tuple[float, float, int, int]]
    """The score with and without its team, and then the place with and without."""
    taus: dict[str, float]
    unique_relevant: set[tuple[str, str, str]]
    tau: float


def means(qrels: Qrels, runs: dict[str, Lists], measure: str, level: int = 1) -> dict[str, float]:
    """Added up, and divided by the number of topics that any run has."""
    nested: dict[str, dict[str, int]] = defaultdict(dict)
    for (topic, doc), grade in qrels.items():
        nested[topic][doc] = grade
    evaluator = pytrec_eval.RelevanceEvaluator(nested, {measure}, level)
    topics, found = {topic for lists in runs.values() for topic in lists}, {}
    for name, lists in runs.items():
        scored = {t: {doc: -rank for rank, doc in enumerate(docs)} for t, docs in lists.items()}
        total = sum(each[measure] for each in evaluator.evaluate(scored).values())
        found[name] = round(total / len(topics), 12)
    return found


def tau_between(first: dict[str, float], second: dict[str, float]) -> float:
    return float(kendalltau(list(first.values()), [second[name] for name in first]).statistic)


def leave_teams_out(
    qrels: Qrels,
    runs: dict[str, Lists],
    teams: dict[str, str],
    *,
    depth: int,
    measure: str,
    level: int = 1,
) -> Plain:
    """The runs in `teams` were pooled."""
    finders = defaultdict(set)
    for name, team in teams.items():
        for topic, docs in runs[name].items():
            for doc in docs[:depth]:
                finders[topic, doc].add(team)

    def place(name: str, scores: dict[str, float]) -> int:
        return 1 + sum(other > scores[name] for other in scores.values())

    before, rows, taus, unique = means(qrels, runs, measure, level), {}, {}, set()
    for team in set(teams.values()):
        kept = {pair: grade for pair, grade in qrels.items() if finders[pair] != {team}}
        unique |= {(team, *pair) for pair in qrels if pair not in kept and qrels[pair] >= level}
        after = means(kept, runs, measure, level)
        taus[team] = tau_between(before, after)
        for name in (name for name in teams if teams[name] == team):
            rows[name] = (before[name], after[name], place(name, before), place(name, after))
    own_left_out = before | {name: row[1] for name, row in rows.items()}
    return Plain(rows, taus, unique, tau_between(before, own_left_out))
