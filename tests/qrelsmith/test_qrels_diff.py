"""Two sets of qrels, and two orders of runs, against plain recomputations."""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from scipy import stats

from qrelsmith.qrels_diff import diff_qrels
from qrelsmith.stats.rank_changes import rank_changes


def frame(grades):
    rows = [(*pair, grade, False) for pair, grade in grades.items()]
    return pl.DataFrame(rows, ["topic", "doc", "grade", "by_model"], orient="row")


@pytest.mark.parametrize("seed", range(5))
def test_every_pair_is_counted_once_and_listed_if_it_differs(seed):
    draw = random.Random(seed)
    old, new = (
        {(t, f"{d:02}"): draw.randint(-1, 2) for t in topics for d in draw.sample(range(30), 20)}
        for topics in (["1", "01", "NA"], ["01", "NA", "1e3"])
    )
    expected = []
    for pair in sorted(old | new):
        a, b = (None if each.get(pair, -1) < 0 else each[pair] for each in (old, new))
        in_both = "added" if a is None else "removed" if b is None else "changed"
        kind = {"1": "topic_removed", "1e3": "topic_added"}.get(pair[0], in_both)
        if (a, b) != (None, None):
            expected.append((*pair, "unchanged" if a == b else kind, a, b))

    diff = diff_qrels(frame(old), frame(new))

    lines = diff.lines.select("topic", "doc", "change", "before", "after").rows()
    assert lines == [each for each in expected if each[2] != "unchanged"]
    assert +Counter(diff.counts()) == Counter(each[2] for each in expected)
    moves = {(each["before"], each["after"]): each["lines"] for each in diff.transitions()}
    assert moves == Counter(each[3:] for each in expected if each[0] in ("01", "NA"))
    assert +Counter(diff.within(["NA"]).counts()) == Counter(e[2] for e in expected if e[0] == "NA")


@pytest.mark.parametrize("seed", range(5))
def test_ranks_tau_and_swaps_hold_with_ties(seed):
    before, after = np.random.default_rng(seed).integers(0, 6, (2, 12)) / 10

    found = rank_changes(before, after)

    ranks = (stats.rankdata(-each, "min").tolist() for each in (before, after))
    assert found.ranks == list(zip(*ranks, strict=True))
    assert found.tau == pytest.approx(stats.kendalltau(before, after).statistic)
    pairs = permutations(range(12), 2)
    assert set(found.swaps) == {
        (a, b) for a, b in pairs if before[a] > before[b] and after[a] < after[b]
    }


@pytest.mark.parametrize("scores", [[], [0.5], [0.5, 0.5]])
def test_there_is_no_tau_without_an_order(scores):
    assert rank_changes(np.array(scores), np.array(scores)).tau is None
