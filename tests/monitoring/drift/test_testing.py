import numpy as np
import polars as pl
from scipy import stats

from monitoring.drift import testing
from monitoring.drift.evidence import Side, Subject


def compared(old, new, *, weeks=1):
    sides = (
        Side(pl.DataFrame({"part": np.arange(len(values)) % weeks}), values)
        for values in map(pl.DataFrame, (old, new))
    )
    return testing.Comparison(Subject.FEATURES, "", *sides)


def test_a_calibrated_check_of_many_features_has_draws_enough_to_find_drift():
    old = {f"f{n}": ["a", "b"] * 100 for n in range(12)}
    comparison = compared(old, old | {"f0": ["a"] * 200})

    assert testing.Testing(0.01, 0.005, calibrated=True, seed=0).run([comparison])
    assert [test.feature for test in comparison.tests if test.drift] == ["f0"]


def test_a_p_that_needs_no_draws_must_pass_the_alert_level_itself():
    old, new = np.arange(200), np.arange(200) + 52
    p = stats.ks_2samp(old, new).pvalue
    assert p < 1 / 200_000

    passed = [
        testing.Testing(0.01, level, calibrated=False, seed=0).run(
            [compared({"x": old}, {"x": new})]
        )
        for level in (p / 2, p * 2)
    ]

    assert passed == [False, True]


def test_a_drawn_p_as_low_as_it_can_be_passes_any_alert_level():
    comparison = compared({"x": ["en"] * 198 + ["fr", "it"]}, {"x": ["de"] * 200})

    assert testing.Testing(0.01, 1e-9, calibrated=False, seed=0).run([comparison])


def test_a_bootstrap_of_too_few_weeks_still_lets_small_changes_pass():
    old, new = {"x": ["a"] * 3000}, {"x": ["a"] * 970 + ["b"] * 30}

    passed = [
        testing.Testing(0.01, 0.01, calibrated=True, seed=0).run([compared(old, new, weeks=weeks)])
        for weeks in (2, 4)
    ]

    assert passed == [False, True]
