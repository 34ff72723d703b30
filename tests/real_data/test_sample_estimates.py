"""A short form of `benchmarks.estimates`, on the runs and qrels of TREC DL 2019."""

import numpy as np

from benchmarks.estimates import deep_learning, replayed
from qrelsmith.measures import parse_measure
from tests.shared_data import shared


def test_intervals_cover_nists_scores_and_gpt_4o_narrows_them():
    shared("data/dl-llm-labels")
    track, measure = deep_learning(), parse_measure("nDCG@10")

    found = replayed(track, measure, budget=463, replays=40, models=["gpt-4o"])

    for each in found.values():
        covered = each.coverage(track.truth(measure))
        assert covered.mean() >= 0.94
        assert covered.min() >= 0.85
    assert found["gpt-4o"].width < 0.95 * found[None].width < 0.17
    assert np.mean(found["gpt-4o"].saved) > 40
