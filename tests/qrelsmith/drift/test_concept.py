import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from qrelsmith.drift.classifier import fit
from qrelsmith.drift.concept import compare_labelled, surprising_pairs


def pairs(seed, chance, rows=2000, groups=200):
    rng = np.random.default_rng(seed)
    score = rng.random(rows)
    label = (rng.random(rows) < chance(score)).astype(int)
    return pl.DataFrame({"score": score, "label": label, "group": np.arange(rows) % groups})


def test_the_classifier_is_scikit_learns_ridge_regression():
    rng = np.random.default_rng(0)
    design = rng.normal(size=(200, 4))
    outcome = (design[:, 0] + rng.logistic(size=200) > 0).astype(float)

    expected = LogisticRegression(C=10, fit_intercept=False, tol=1e-8).fit(design, outcome)

    assert fit(design, outcome) == pytest.approx(expected.coef_[0], abs=0.01)


def test_the_effect_is_the_change_in_a_labels_chance():
    old, new = pairs(0, lambda s: 0.3 + s / 2), pairs(1, lambda s: 0.1 + s / 2)

    (test,) = compare_labelled(old, new).tests

    assert test.drift
    assert test.effect == pytest.approx(0.2, abs=0.04)


def test_a_change_that_leaves_the_share_of_each_label_alone_is_found():
    old, new = pairs(0, lambda s: s), pairs(1, lambda s: 1 - s)

    assert compare_labelled(old, new).drift
    assert not compare_labelled(old.drop("score"), new.drop("score")).drift


def test_gaps_and_categories_are_features_and_unlabelled_pairs_are_counted():
    old, new = (
        pairs(seed, chance, 400).with_columns(
            gappy=pl.when(pl.col("group") % 3 > 0).then("group"),
            kind=pl.Series(["a", "b", None, "a"] * 100),
            empty=None,
            label=pl.when(pl.col("group") > 0).then("label"),
        )
        for seed, chance in enumerate([lambda s: s, lambda s: 1 - s])
    )

    found = compare_labelled(old, new)

    assert (found.drift, found.tests[0].current_size) == (True, 398)
    assert found.notes[1] == "current pairs without a label were left out: 2"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"group": pl.col("group") % 9}, "each period needs"),
        ({"label": 0}, "the same label"),
        ({"score": pl.col("score") + 5, "label": pl.col("group") % 2}, "like features"),
    ],
)
def test_what_cannot_be_tested_gives_the_reason(change, reason):
    old = pairs(0, lambda s: s / 50, 300)

    found = compare_labelled(old, old.with_columns(**change))

    assert (found.drift, found.tests) == (False, ())
    assert reason in found.notes[-1]


def test_the_surprising_pairs_are_those_that_the_reference_would_label_otherwise():
    new = pl.DataFrame({"score": [0.5, 0.02, 0.98, 0.97, 0.03], "label": [None, 0, 1, 0, 1]})

    assert sorted(surprising_pairs(pairs(0, lambda s: s), new, most=2)) == [3, 4]
