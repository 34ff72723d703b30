import numpy as np
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from qrelsmith.drift.calibration import Bootstrap
from qrelsmith.drift.covariate import compare_features
from qrelsmith.drift.examples import moved_values
from qrelsmith.drift.result import DriftTest, decide


def compared(old, new, **options):
    return compare_features(pl.DataFrame({"x": old}), pl.DataFrame({"x": new}), **options)


def test_numbers_get_scipys_ks_and_the_family_gets_holms_correction():
    rng = np.random.default_rng(0)
    old, new = (
        pl.DataFrame({"real": rng.normal(shift, 1, n), "tied": rng.poisson(3 + shift, n)})
        for n, shift in ((300, 0), (170, 0.4))
    )

    tests = compare_features(old, new).tests

    expected = [stats.ks_2samp(old[name], new[name]) for name in old.columns]
    assert [(t.statistic, t.p) for t in tests] == [(e.statistic, e.pvalue) for e in expected]
    holm = multipletests([each.pvalue for each in expected], method="holm")[1]
    assert [test.p_adjusted for test in tests] == pytest.approx(holm)


def test_categories_get_scipys_chi_squared_and_missing_is_one_of_them():
    old = ["en"] * 60 + [None] * 30 + ["de"] * 10
    new = ["en"] * 50 + [None] * 45 + ["de"] * 5

    (test,) = compared(old, new).tests

    expected = stats.chi2_contingency([[60, 30, 10], [50, 45, 5]])
    assert (test.statistic, test.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert (test.method, test.effect) == ("chi2", pytest.approx(0.15))


def test_rare_categories_keep_scipys_statistic_and_get_the_p_of_all_splits():
    def chi_squared(*samples):
        counts = [np.bincount(each, minlength=3) for each in samples]
        return stats.chi2_contingency(counts).statistic

    old, new = [0, 0, 0, 0, 1, 1, 1], [1, 2, 2]
    exact = stats.permutation_test((old, new), chi_squared, alternative="greater")

    tests = [compared(old, new, categorical=["x"], seed=seed).tests[0] for seed in range(20)]

    assert tests[0].statistic == pytest.approx(exact.statistic)
    assert np.mean([test.p for test in tests]) == pytest.approx(exact.pvalue, rel=0.1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (list("abc") * 7000, list("abc") * 60 + ["new"] * 20),
        ([f"a{n % 50}" for n in range(5000)], ["new", "newer"] * 20),
        ([f"a{n % 25}" for n in range(100)], ["new"] * 8 + [f"b{n % 23}" for n in range(92)]),
    ],
)
def test_new_categories_are_drift_however_few_rows_the_smaller_sample_expects(old, new):
    assert compared(old, new).drift
    assert moved_values(pl.Series(old), pl.Series(new))[0].value == "new"


def test_many_rare_categories_do_not_drown_a_change_in_a_common_one():
    rare = [f"c{n}" for n in range(150)] * 2

    assert compared(["en"] * 400 + ["de"] * 300 + rare, ["en"] * 480 + ["de"] * 220 + rare).drift


def test_too_few_rows_for_chi_squared_get_fishers_test():
    (test,) = compared(["en"] * 5, ["de"] * 4).tests

    assert (test.method, test.p) == ("fisher", pytest.approx(1 / 126))


def test_numbers_that_go_missing_are_drift_though_the_rest_are_unchanged():
    found = compared([1.0, 2.0] * 50, [1.0, 2.0, None, float("nan")] * 25)

    assert [(t.feature, t.drift) for t in found.tests] == [("x", False), ("x (missing)", True)]
    assert compared([1, 2] * 50, [None] * 40).drift


def test_codes_are_the_same_categories_as_integers_and_as_floats():
    (test,) = compared([1, 2] * 20, [1.0, 2.0] * 20, categorical=["x"]).tests

    assert (test.method, test.p) == ("chi2", 1)


def test_what_cannot_be_tested_is_named():
    old = pl.DataFrame({"id": [f"a{n}" for n in range(50)], "gone": 1})
    new = pl.DataFrame({"id": [f"b{n}" for n in range(50)]})

    found = compare_features(old, new)

    assert (found.drift, found.tests) == (False, ())
    assert [note.split()[0] for note in found.notes] == ["'gone'", "'id'"]
    assert compare_features(old, old.clear()).notes == ("each sample needs at least 1 row",)


def test_drift_needs_both_a_small_p_and_the_least_effect():
    tests = [
        DriftTest("x", "ks", 0, p, effect=e) for p, e in [(0.001, 0.3), (0.001, 0.1), (0.2, 1)]
    ]

    assert [t.drift for t in decide(tests, alpha=0.05, min_effect=0.2).tests] == [
        True,
        False,
        False,
    ]


def test_a_bootstrap_of_rows_finds_the_thresholds_that_theory_gives():
    rng = np.random.default_rng(1)
    old, new = (
        pl.DataFrame({"x": rng.normal(size=n), "kind": rng.choice(list("abcd"), n)})
        for n in (6000, 3000)
    )

    ks, chi2 = compare_features(old, new, bootstrap=Bootstrap()).tests

    assert ks.threshold == pytest.approx(stats.kstwobign.isf(0.05) / np.sqrt(2000), rel=0.05)
    assert chi2.threshold == pytest.approx(stats.chi2.isf(0.05, 3), rel=0.1)


def test_the_threshold_for_days_that_differ_is_students_prediction_interval():
    shares = np.array([0.47, 0.53, 0.50, 0.48, 0.52, 0.49, 0.51, 0.50])
    old = np.concatenate([np.arange(20_000) < 20_000 * share for share in shares]).astype(int)
    bootstrap = Bootstrap(np.arange(8).repeat(20_000))

    # A current sample on the edge of the interval keeps the bootstrap drawing.
    (test,) = compared(old, np.arange(20_000) // 11_200, bootstrap=bootstrap, draws=5000).tests

    expected = stats.t.isf(0.025, 7) * shares.std(ddof=1) * np.sqrt(1 + 1 / 8)
    assert test.threshold == pytest.approx(expected, rel=0.07)


def test_a_bootstrap_copes_with_a_reference_of_one_value():
    days = Bootstrap(np.arange(100) % 2)

    assert not compared([0] * 100, [0] * 99 + [1], bootstrap=days).drift
    found = compared([0] * 100, [0, 1] * 50, bootstrap=days)
    assert found.drift
    assert "too few to learn how days differ" in found.notes[0]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([1, 2, 3, 4], [1, 2, 9, 9], [("above 4", 0, 0.5, (2, 3))]),
        ([5, 5, 5, 5], [1, 5, 5, 9], [("1 or less", 0, 0.25, (0,)), ("above 5", 0, 0.25, (3,))]),
        ([1, 1], [1, None], [("missing", 0, 0.5, (1,))]),
        (["a"] * 4, ["a", "b"] * 2, [("a", 1, 0.5, (0, 2)), ("b", 0, 0.5, (1, 3))]),
        ([1, 2], [2, 1], []),
    ],
)
def test_examples_name_what_moved(old, new, expected):
    moved = moved_values(pl.Series(old), pl.Series(new))

    assert [(m.value, m.reference_share, m.current_share, m.rows) for m in moved] == expected
