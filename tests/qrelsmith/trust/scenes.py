import numpy as np
import polars as pl

from qrelsmith.measures import parse_measure
from qrelsmith.trust.study import Entrant, Origin, Pooling, Study

PAIR = {"topic": pl.String, "doc": pl.String}


def ranking_of(lists):
    rows = [(t, doc, rank) for t, docs in sorted(lists.items()) for rank, doc in enumerate(docs, 1)]
    return pl.DataFrame(rows, {**PAIR, "rank": pl.Int32}, orient="row")


def qrels_frame(qrels):
    rows = [(*pair, grade) for pair, grade in qrels.items()]
    return pl.DataFrame(rows, {**PAIR, "grade": pl.Int64}, orient="row")


def pairs_frame(*pairs):
    return pl.DataFrame(list(pairs), PAIR, orient="row")


def votes_frame(rows):
    return pl.DataFrame(rows, {**PAIR, "assessor": pl.String, "grade": pl.Int64}, orient="row")


def study_of(qrels, runs, teams=None, measure="nDCG@10", origin=None, **options):
    entrants = [Entrant(name, (teams or {}).get(name, ""), ranking_of(runs[name])) for name in runs]
    return Study(
        qrels_frame(qrels), entrants, parse_measure(measure), origin or Origin(), **options
    )


def pooled(runs, depth, **more):
    return Origin([Pooling(set(runs), depth)], is_recorded=True, **more)


def random_campaign(seed, *, depth=4):
    """Six pooled runs of three teams, and one that came late. The first lacks a topic."""
    random = np.random.default_rng(seed)
    docs, topics = [f"d{n}" for n in range(25)], [f"t{n}" for n in range(6)]
    runs = {
        f"r{n}": {t: random.permutation(docs)[: random.integers(3, 15)].tolist() for t in topics}
        for n in range(7)
    }
    del runs["r0"]["t0"]
    teams = {f"r{n}": f"team{n % 3}" for n in range(6)}
    pool = {(t, doc) for run in teams for t, found in runs[run].items() for doc in found[:depth]}
    pool |= {(topic, "found-by-none") for topic in topics}
    return {pair: int(random.integers(4)) for pair in sorted(pool)}, runs, teams
