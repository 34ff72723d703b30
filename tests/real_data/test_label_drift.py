"""NIST's grades for TREC DL 2019 against those of Parry et al., six years later."""

import polars as pl
import pytest

from benchmarks.label_drift import measured, reannotation
from tests.shared_data import shared


def test_the_later_assessors_are_stricter_than_nists():
    votes = reannotation(shared("data"))
    means = votes.group_by("topic", "item", "is_new").agg(pl.mean("level"))
    old, new = (means.filter(is_new=is_new)["level"].mean() for is_new in (False, True))

    drift = measured(votes)

    assert drift.shift.value == pytest.approx(new - old)
    assert (drift.outcome, drift.shift.sign) == ("drift", -1)
