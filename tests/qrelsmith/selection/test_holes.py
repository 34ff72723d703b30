"""Holes and the range that they leave open, against scoring every way to fill them."""

from functools import cache
from itertools import product

import numpy as np
import polars as pl
import pytest

from qrelsmith.errors import InputError
from qrelsmith.measures import parse_measure
from qrelsmith.scoring import Scorer
from qrelsmith.selection.candidates import candidates_of
from qrelsmith.selection.goal import Goal
from qrelsmith.selection.holes import holes_of
from qrelsmith.stats import open_lead

SCALE, TOPICS, DOCS = (0, 1, 3), 40, 7
EXACT = [
    "nDCG@4",
    "nDCG@2",
    'nDCG(dcg="exp-log2")@4',
    "nDCG(gains={0:1,1:5,3:2})@4",
    "P(rel=2)@4",
    "R@4",
    "RR(rel=2)@4",
    "Success(rel=3)@3",
    "RBP@4",
    "RBP(rel=1,p=0.5)@4",
    "ERR@4",
]


def ranking(**lists):
    rows = [(t, doc, rank) for t, docs in lists.items() for rank, doc in enumerate(docs, 1)]
    return pl.DataFrame(rows, ["topic", "doc", "rank"], orient="row")


def qrels(rows):
    return pl.DataFrame(rows, {"topic": str, "doc": str, "grade": int}, orient="row")


def holes(rankings, known=(), name="nDCG@10", scale=(0, 1, 2, 3), seed=0):
    candidates = candidates_of(rankings, known=qrels(list(known)))
    return holes_of(candidates, Goal(parse_measure(name), scale, seed))


def docs_at(found, places):
    return found.candidates.pairs["doc"].gather(places).to_list()


@cache
def collection():
    """Short and long lists, and topics with nothing relevant. Grade 2 is off the scale."""
    generator, known, lists = np.random.default_rng(7), [], ({}, {})
    for topic in (f"t{number:02}" for number in range(TOPICS)):
        docs = generator.permutation(list("abcdefg"))
        graded = docs[: generator.integers(DOCS - 4, DOCS + 1)]
        highest = generator.choice([0, 1, 3, 3])
        known += [(topic, str(doc), int(generator.integers(highest + 1))) for doc in graded]
        for each in lists:
            each[topic] = generator.permutation(docs)[: generator.choice([2, 4, 5, 5])].tolist()
    return known, lists


@cache
def every_outcome(cutoff):
    """Each way to fill a topic's holes becomes a topic. The first of each fills none."""
    (known, lists), rows, filled = collection(), [], ({}, {})
    for topic in lists[0]:
        own = [(doc, grade) for t, doc, grade in known if t == topic]
        unknown = sorted({*lists[0][topic][:cutoff], *lists[1][topic][:cutoff]} - dict(own).keys())
        for number, grades in enumerate(product([-1, *SCALE], repeat=len(unknown))):
            name = f"{topic}-{number:04}"
            rows += [(name, *pair) for pair in [*own, *zip(unknown, grades, strict=True)]]
            for each, source in zip(filled, lists, strict=True):
                each[name] = source[topic]
    scorer = Scorer(qrels(rows).sort("topic", "doc"))
    return scorer, [ranking(**each) for each in filled]


def by_brute_force(name):
    """For each topic, B less A in every outcome, and B's own score."""
    measure = parse_measure(name)
    scorer, rankings = every_outcome(measure.cutoff)
    a, b = (scorer.score(each, [measure]).values[measure.name] for each in rankings)
    starts = [row for row, topic in enumerate(scorer.topics) if topic.endswith("-0000")]
    return np.split(b - a, starts[1:]), np.split(b, starts[1:])


def found_in_collection(name):
    known, lists = collection()
    return holes([ranking(**each) for each in lists], known, name, SCALE)


@pytest.mark.parametrize("name", EXACT)
def test_the_ends_of_the_range_are_the_worst_and_the_best_outcome(name):
    outcomes, _ = by_brute_force(name)

    lead = found_in_collection(name).lead(1, 0)

    assert lead.now == pytest.approx([each[0] for each in outcomes], abs=1e-11)
    assert lead.least == pytest.approx([each.min() for each in outcomes], abs=1e-11)
    assert lead.most == pytest.approx([each.max() for each in outcomes], abs=1e-11)
    assert (lead.room > 0).sum() > 3


@pytest.mark.parametrize(("name", "tried"), list(product(["AP@4", "AP(rel=2)@4", "ERR@4"], [1, 6])))
def test_where_an_end_may_be_out_of_reach_the_range_is_safe_and_close(name, tried, monkeypatch):
    monkeypatch.setattr(open_lead, "_SHARED_TRIED", tried)
    outcomes, _ = by_brute_force(name)
    least, most = np.array([(each.min(), each.max()) for each in outcomes]).T

    lead = found_in_collection(name).lead(1, 0)

    assert lead.now == pytest.approx([each[0] for each in outcomes], abs=1e-11)
    assert (lead.least <= least + 1e-11).all()
    assert (lead.most >= most - 1e-11).all()
    assert lead.room.sum() < 1.5 * (most - least).sum()


@pytest.mark.parametrize("name", [*EXACT, "AP@4"])
def test_a_runs_own_score_stays_in_its_range(name):
    _, outcomes = by_brute_force(name)

    score = found_in_collection(name).lead(1)

    assert score.now == pytest.approx([each[0] for each in outcomes], abs=1e-11)
    assert (score.least <= [each.min() + 1e-11 for each in outcomes]).all()
    assert (score.most >= [each.max() - 1e-11 for each in outcomes]).all()


@pytest.mark.parametrize("name", [*EXACT, "AP@4"])
def test_judging_every_batch_closes_the_range(name):
    found, generator = found_in_collection(name), np.random.default_rng(1)
    goal = Goal(parse_measure(name), SCALE, 0)

    while batches := found.batches():
        low, high = found.lead(1, 0).ends
        grades = generator.choice(SCALE, len(batches[0]))
        found = holes_of(found.candidates.knowing(batches[0], grades), goal)
        assert low - 1e-9 <= found.lead(1, 0).difference <= high + 1e-9

    assert not found.lead(1, 0).room.any()


def test_a_hole_matters_by_how_differently_the_runs_rank_it():
    runs = [ranking(t=["only-a", "same", "swap", "x"]), ranking(t=["x", "same", "y", "swap"])]
    known = [("t", "x", 3), ("t", "y", 3), *(("t", str(n), 3) for n in range(10))]

    found = holes(runs, known)

    assert docs_at(found, found.first(9)) == ["only-a", "swap"]
    assert docs_at(found, found.first(9, every=True)) == ["only-a", "swap", "same"]
    assert docs_at(found, found.batches(every=True)[-1]) == ["same"]
    assert docs_at(found, found.of_run(1)) == ["same", "swap"]


def test_a_sole_runs_holes_go_from_the_top_down():
    found = holes([ranking(t="cab")], [("t", str(n), 3) for n in range(10)])

    assert docs_at(found, found.first(9)) == ["c", "a", "b"]


def test_equal_stakes_are_cut_into_batches_that_mix_the_runs():
    runs = [
        ranking(**{f"t{t}": [f"{run}{n}" for n in range(10)] for t in range(5)}) for run in "ab"
    ]

    found, other = (holes(runs, name="P@10", seed=seed) for seed in (0, 1))

    assert [len(batch) for batch in found.batches()] == [20] * 5
    assert {doc[0] for doc in docs_at(found, found.batches()[0])} == {"a", "b"}
    assert set(found.batches()[0]) != set(other.batches()[0])


@pytest.mark.parametrize(
    ("known", "sign"),
    [
        ({"c": 1}, None),  # A can still draw level.
        ({"c": 1, "d": 1}, 1),
        ({"b": 1, "c": 0, "d": 0}, -1),
        ({"b": 1, "c": 1, "d": 0}, 0),
    ],
)
def test_the_sign_is_settled_only_when_no_grade_can_change_it(known, sign):
    rows = [("t", doc, grade) for doc, grade in ({"a": 0} | known).items()]

    found = holes([ranking(t="abs"), ranking(t="scd")], rows, "P@3")

    assert found.lead(1, 0).sign == sign


def test_a_closed_hole_is_not_asked_for_and_only_an_excluded_one_leaves_the_range():
    candidates = candidates_of([ranking(t="a"), ranking(t="b")])
    goal, first = Goal(parse_measure("P@1"), (0, 1), 0), np.array([True, False])

    closed = holes_of(candidates.closing(first), goal)
    excluded = holes_of(candidates, goal, excluded=first)

    assert docs_at(closed, closed.first(9)) == docs_at(excluded, excluded.first(9)) == ["b"]
    assert (closed.lead(1, 0).ends, excluded.lead(1, 0).ends) == ((-1, 1), (0, 1))


def test_a_runs_lists_for_one_topic_share_its_weight():
    runs = [ranking(t="ab"), pl.concat([ranking(t="ac"), ranking(t="cd")])]

    lead = holes(runs, [("t", "a", 1), ("t", "b", 0)], "P@2").lead(1, 0)

    assert (lead.difference, lead.ends) == (-0.25, (-0.25, 0.5))
    with pytest.raises(InputError, match="several wordings"):
        holes(runs, name="RR@2")


@pytest.mark.parametrize("name", ["AP", "nDCG@101", "Bpref", "GMAP@10", "P(judged_only=True)@5"])
def test_other_measures_are_refused_with_a_choice(name):
    with pytest.raises(InputError, match="choose nDCG, P, R, AP, RR, Success, RBP or ERR with"):
        holes([ranking(t="a")], name=name)
