import numpy as np
import polars as pl
import pytest

from qrelsmith.selection.candidates import candidates_of
from qrelsmith.selection.likeness import likeness, near_copies
from qrelsmith.selection.makeup import brought_by, draw_topics, pairs_by_depth, reach_of


def of(*runs):
    """Each run is {topic: its documents, one letter each}."""
    rows = (
        [(topic, doc, rank) for topic, docs in run.items() for rank, doc in enumerate(docs, 1)]
        for run in runs
    )
    return candidates_of(
        pl.DataFrame(each, ["topic", "doc", "rank"], orient="row") for each in rows
    )


def docs_in(candidates, letters):
    return candidates.pairs["doc"].is_in(list(letters)).to_numpy()


def test_likeness_ignores_the_order_and_whatever_is_below_the_top_ten():
    runs = of({"1": "abcdefghijk"}, {"1": "jihgfedcbaz"}, {"1": "abcdevwxyzf"})

    assert likeness(runs).tolist() == [[1, 1, 0.5], [1, 1, 0.5], [0.5, 0.5, 1]]


def test_a_run_of_fewer_topics_is_no_copy_and_neither_is_an_empty_one():
    runs = of({"1": "ab", "2": "cd"}, {"1": "ab"}, {}, {})

    assert near_copies(runs, range(4)) == []


def test_a_chain_of_small_steps_does_not_make_copies_of_its_ends():
    runs = of({"1": "abcdefghij"}, {"1": "bcdefghijk"}, {"1": "cdefghijkl"})

    assert near_copies(runs, [0, 1, 2]) == [(1, 0, 0.9)]
    assert near_copies(runs, [1, 0, 2]) == [(0, 1, 0.9), (2, 1, 0.9)]


def test_a_pair_counts_from_its_best_rank_on():
    runs = of({"1": "abc"}, {"1": "bde"})

    assert pairs_by_depth(runs, docs_in(runs, "abcde")).tolist() == [0, 2, 3, 5]
    assert pairs_by_depth(runs, docs_in(runs, "ce")).tolist() == [0, 0, 0, 2]


@pytest.mark.parametrize(
    ("budget", "unpaid", "expected"),
    [
        (1, "abcde", (0, 0, 0)),
        (4, "abcde", (2, 3, 4 / 6)),
        (99, "abcde", (3, 5, 1)),
        (1, "cde", (2, 1, 4 / 6)),
    ],
)
def test_a_budget_reaches_the_last_rank_that_it_pays_for_whole(budget, unpaid, expected):
    runs = of({"1": "abc"}, {"1": "bde"})

    assert reach_of(runs, budget, docs_in(runs, "abcde"), docs_in(runs, unpaid)) == expected


def test_a_team_alone_brings_what_no_other_has_within_the_depth():
    runs = of({"1": "abz"}, {"1": "ac"}, {"1": "adb"})

    pairs, alone = brought_by(runs, docs_in(runs, "abcdz"), np.array([0, 0, 1]), depth=2)

    # The first team has a, b, c and, from further down, z. The second has b too deep to count.
    assert (pairs.tolist(), alone.tolist()) == ([4, 2], [3, 1])


def test_a_larger_draw_of_topics_holds_the_smaller_in_whatever_order_they_come():
    topics = [str(number) for number in range(40)]

    few, more = draw_topics(topics, 5, seed=1), draw_topics(reversed(topics), 20, seed=1)

    assert (len(few), len(more)) == (5, 20)
    assert set(few) < set(more)
    assert few != draw_topics(topics, 5, seed=2)
