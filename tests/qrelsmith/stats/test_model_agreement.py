import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from qrelsmith.stats.model_agreement import STATISTICS, in_words, model_agreement

SCALE = [0, 1, 2, 3]


def graded(model, first, second=None):
    columns = {"model": model, "first": first, "second": second or [None] * len(first)}
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.Int64))


def raters(seed, pairs):
    """Two people and a noisier, more generous model, each around the same hidden relevance."""
    generator = np.random.default_rng(seed)
    hidden = generator.normal(0.8, 1, pairs)
    habits = [(0.4, 0.9), (0, 0.6), (0, 0.6)]
    return [
        (hidden + generator.normal(lean, noise, pairs)).round().clip(0, 3).astype(int).tolist()
        for lean, noise in habits
    ]


def by_scikit_learn(a, b):
    return [
        np.mean(np.equal(a, b)),
        cohen_kappa_score(a, b, labels=SCALE),
        cohen_kappa_score(a, b, labels=SCALE, weights="quadratic"),
    ]


def values(row):
    return [row[key] for key in STATISTICS]


def test_the_model_is_held_to_one_person_at_a_time_and_to_the_same_pairs_as_people():
    model, first, second = raters(1, 80)

    found = model_agreement(graded(model, first, second[:30] + [None] * 50), SCALE)

    alike = found["like_for_like"]
    people = by_scikit_learn(first[:30], second[:30])
    with_each = by_scikit_learn(first[:30] + second[:30], model[:30] * 2)
    assert values(found["overall"]) == pytest.approx(by_scikit_learn(first, model))
    assert found["overall"]["confusion"] == confusion_matrix(first, model).tolist()
    assert (found["overall"]["items"], alike["items"]) == (80, 30)
    assert values(alike["people"]) == pytest.approx(people)
    assert values(alike["model"]) == pytest.approx(with_each)
    assert values(alike["difference"]) == pytest.approx(np.subtract(with_each, people))
    assert alike["confusion"] == confusion_matrix(first[:30], second[:30], labels=SCALE).tolist()


def test_the_lean_goes_by_the_values_of_the_grades():
    found = model_agreement(graded([10, 10, 1, 0], [0, 1, 1, 1]), [0, 1, 10])

    assert found["lean"] == {
        "mean": (10 + 9 + 0 - 1) / 4,
        "interval": None,
        "higher": 2,
        "lower": 1,
    }


@pytest.mark.parametrize("given", [[], [2] * 10])
def test_kappa_is_undefined_without_pairs_or_with_a_single_grade(given):
    found = model_agreement(graded(given, given), SCALE)

    assert values(found["overall"]) == [1 if given else None, None, None]
    assert found["overall"]["intervals"]["cohen_kappa"] is None
    assert values(found["like_for_like"]["difference"]) == [None] * 3


def test_ten_pairs_that_all_agree_do_not_look_certain():
    same = [0, 1, 2, 3, 0] * 2

    low, high = model_agreement(graded(same, same), SCALE)["overall"]["intervals"]["percent"]

    assert low <= 0.8
    assert high == 1


def test_the_words_claim_no_more_than_the_intervals_do():
    noisy, first, second = raters(1, 400)

    def told(*grades):
        return in_words(model_agreement(graded(*grades), SCALE))

    strict = [max(grade - 1, 0) for grade in first]
    assert "less than people agree with each other. It is more gen" in told(noisy, first, second)
    assert "more than people agree with each other." in told(first, first, second)
    assert told(strict, first, second).endswith("It is stricter than people.")
    assert "too little evidence" in told(noisy[:6], first[:6], second[:6])
    assert told(noisy, first).startswith("Too few pairs have two people's grades")


def test_the_intervals_hold_the_value_of_a_vast_sample_about_as_often_as_they_say():
    model, first, second = raters(0, 30_000)
    overall = by_scikit_learn(first, model)[2]
    difference = overall - by_scikit_learn(first, second)[2]
    held = []

    for seed in range(1, 61):
        found = model_agreement(graded(*raters(seed, 100)), SCALE)
        rows = {overall: found["overall"], difference: found["like_for_like"]["difference"]}
        ends = {truth: row["intervals"]["weighted_kappa"] for truth, row in rows.items()}
        held.append([low <= truth <= high for truth, (low, high) in ends.items()])

    assert all(0.88 <= share < 1 for share in np.mean(held, axis=0)), np.mean(held, axis=0)
