import math
from itertools import combinations, permutations, product
from statistics import fmean, median

import numpy as np
import pytest

from qrelsmith.drift.examples import moved_rows
from qrelsmith.drift.kernel import median_bandwidth
from qrelsmith.drift.mmd import compare_embeddings
from qrelsmith.drift.monte_carlo import drawn_p, draws_for
from qrelsmith.drift.result import decide
from qrelsmith.errors import InputError


def plain_mmd(old, new):
    width = median(math.dist(a, b) for a, b in combinations(sorted({*old, *new}), 2))

    def mean(pairs):
        return fmean(math.exp(-(math.dist(a, b) ** 2) / (2 * width**2)) for a, b in pairs)

    return mean(permutations(old, 2)) + mean(permutations(new, 2)) - 2 * mean(product(old, new))


def samples(old, new, shift=0.0):
    rng = np.random.default_rng(0)
    return rng.normal(size=(old, 5)), rng.normal(shift, size=(new, 5))


@pytest.mark.parametrize("offset", [0, 1e6])
def test_the_statistic_equals_a_plain_double_loop(offset):
    old, new = (each + offset for each in samples(23, 14, 0.5))

    (test,) = compare_embeddings(old, new).tests

    assert test.statistic == pytest.approx(plain_mmd([*map(tuple, old)], [*map(tuple, new)]), 1e-9)


def test_p_is_that_of_all_splits_even_where_repeats_make_them_tie():
    rows = [(0.0,)] * 5 + [(1.0,)] * 4 + [(3.0,)] * 3
    splits = [
        plain_mmd([rows[n] for n in side], [rows[n] for n in range(12) if n not in side])
        for side in combinations(range(12), 4)
    ]
    exact = fmean(each >= splits[0] - 1e-12 for each in splits)

    ps = [compare_embeddings(np.array(rows[:4]), np.array(rows[4:]), seed=n) for n in range(30)]

    assert fmean(each.tests[0].p for each in ps) == pytest.approx(exact, rel=0.15)


def test_repeats_do_not_shrink_the_bandwidth_even_with_noise_in_their_last_digits():
    distinct, _ = samples(30, 0)
    repeats = distinct[[0] * 300]
    noisy = repeats + np.random.default_rng(0).normal(0, 1e-6, repeats.shape)
    width = median(math.dist(a, b) for a, b in combinations(distinct, 2))

    assert median_bandwidth(np.vstack([distinct, repeats])) == pytest.approx(width)
    assert median_bandwidth(np.vstack([distinct, noisy])) == pytest.approx(width, rel=0.5)
    assert compare_embeddings(repeats[:20], repeats[:9]).tests[0].p == 1


def test_a_large_sample_is_cut_by_the_seed_and_says_so():
    old, new = samples(200, 40)

    first, again, other = (compare_embeddings(old, new, most=50, seed=n) for n in (3, 3, 4))

    assert first == again
    assert first.tests[0].statistic != other.tests[0].statistic
    assert (first.tests[0].reference_size, first.tests[0].current_size) == (50, 40)
    assert first.notes == ("50 of the 200 reference vectors were drawn, with the seed 3",)


def test_enough_permutations_survive_a_correction_over_many_segments():
    old, new = samples(20, 20, 3)

    few, enough = (
        compare_embeddings(old, new, permutations=n) for n in (1000, draws_for(0.05, 60))
    )

    assert not decide(few.tests * 60, alpha=0.05).drift
    assert decide(enough.tests * 60, alpha=0.05).drift
    assert compare_embeddings(old, new, alpha=0.0005).drift
    assert "nothing can count" in compare_embeddings(old, new, permutations=10).notes[0]


def test_drawing_stops_once_p_is_plainly_large():
    p, drawn = drawn_p(3, lambda count: np.arange(count) % 4.0, 100_000)

    assert (p, len(drawn)) == (0.25, 1000)


def test_vectors_that_cannot_be_compared_are_refused():
    old, new = samples(5, 5)

    with pytest.raises(InputError, match="same model"):
        compare_embeddings(old, new[:, :3])
    with pytest.raises(InputError, match="NaN"):
        compare_embeddings(old, new * np.nan)
    assert compare_embeddings(old, new[:1]).tests == ()


def test_the_witness_finds_what_came_and_what_went_and_shows_a_repeat_once():
    old, new = (each / 4 for each in samples(100, 100))
    old[:20, 0] += 3
    new[80:, 1] += 3
    new[81:97] = new[80]

    gained, lost = moved_rows(old, new, most=4)

    assert len({new[row].tobytes() for row in gained}) == 4
    assert min(gained) >= 80
    assert max(lost) < 20


def test_one_huge_vector_hides_no_drift_and_tiny_ones_give_a_number():
    rng = np.random.default_rng(0)
    old, new = rng.normal(size=(60, 8)), rng.normal(1, size=(60, 8))

    assert np.isfinite(compare_embeddings(old * 1e-160, new * 1e-160).tests[0].statistic)
    old[0] = 1e30
    assert compare_embeddings(old, new).drift
