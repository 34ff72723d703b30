from collections import Counter

import polars as pl
from scipy.stats import chisquare

from qrelsmith.selection.simple_random import simple_random_sample

PAIRS = pl.DataFrame({"topic": ["a"] * 15 + ["b"] * 5, "doc": [str(n) for n in range(20)]})


def drawn(pairs, size, seed):
    return simple_random_sample(pairs, size, seed).filter("drawn")["doc"].to_list()


def test_every_pair_is_drawn_as_often_as_its_probability_says():
    times = Counter(doc for seed in range(200) for doc in drawn(PAIRS, 5, seed))

    assert set(simple_random_sample(PAIRS, 5, 0)["probability"]) == {0.25}
    assert (len(times), times.total()) == (20, 1000)
    assert chisquare(list(times.values())).pvalue > 0.01


def test_a_larger_draw_goes_on_from_a_smaller_in_whatever_order_the_pairs_come():
    assert drawn(PAIRS.reverse(), 9, 1)[:4] == drawn(PAIRS, 4, 1) != drawn(PAIRS, 4, 2)
