import numpy as np
import pytest

from qrelsmith.errors import InputError
from qrelsmith.measures import parse_measure
from qrelsmith.selection.sensitivity import gains_of, rank_weights, topic_units

SCALE = np.array([0, 1, 2, 3])


@pytest.mark.parametrize(
    ("measure", "weights", "gains"),
    [
        ("nDCG@3", [1, 1 / np.log2(3), 1 / 2], [0, 1 / 3, 2 / 3, 1]),
        ('nDCG(dcg="exp-log2")@1', [1], [0, 1 / 7, 3 / 7, 1]),
        ("P(rel=2)@4", [1, 1, 1, 1], [0, 0, 1, 1]),
        ("RBP(rel=1,p=0.5)", 0.5 ** np.arange(100), [0, 1, 1, 1]),
    ],
)
def test_it_finds_a_measures_discounts_and_gains(measure, weights, gains):
    assert rank_weights(parse_measure(measure), 3) == pytest.approx(weights)
    assert gains_of(parse_measure(measure), SCALE) == pytest.approx(gains)


def test_a_grade_weighs_more_in_a_topic_with_few_relevant_documents():
    counts = np.array([[9, 0, 0, 1], [9, 3, 0, 1]])

    assert topic_units(parse_measure("AP"), counts, SCALE) == pytest.approx([1, 1 / 4])


def test_a_measure_that_ignores_grades_is_refused():
    with pytest.raises(InputError, match="Judged@10 does not depend on grades"):
        rank_weights(parse_measure("Judged@10"), 1)
