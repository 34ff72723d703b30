from functools import partial

import numpy as np
import polars as pl
import pytest

from qrelsmith.drift import injection
from qrelsmith.drift.query_features import features_of
from qrelsmith.errors import InputError

QUERIES = [f"where is the {{nearest}} {thing}" for thing in ("bank", "station") * 50]
VECTORS = np.random.default_rng(0).normal(size=(400, 100)).astype(np.float32)


@pytest.mark.parametrize("kind", injection.QUERY_KINDS)
def test_the_stated_share_of_queries_changes_by_the_seed(kind):
    first, again, other = (
        injection.into_queries(QUERIES, kind, share=0.3, seed=seed) for seed in (1, 1, 2)
    )

    assert sum(new != old for new, old in zip(first, QUERIES, strict=True)) == 30
    assert first == again != other


def test_each_kind_of_query_moves_its_feature():
    def after(kind):
        return features_of(injection.into_queries(QUERIES, kind, share=1, seed=0))

    assert after("longer")["query_length"].min() > 12
    assert after("entities")["entity_count"].to_list() == [2] * 100
    assert (after("language")["language"] == "de").mean() > 0.9


def test_numbers_rise_by_standard_deviations_and_categories_become_new():
    frame = pl.DataFrame(
        {
            "real": [0.0, 2.0, 4.0],
            "whole": pl.Series([253, 254, 255], dtype=pl.UInt8),
            "constant": [7, 7, None],
            "flag": [True, True, False],
            "plan": pl.Series(["a", None, "b"], dtype=pl.Categorical),
        }
    )

    def after(feature, share=1):
        changed = injection.into_features(frame, feature, share=share, seed=0, size=1.5)
        assert changed.drop(feature).equals(frame.drop(feature))
        return changed[feature].to_list()

    assert after("real") == [3, 5, 7]
    assert after("whole") == [255, 256, 257]
    assert after("constant") == [9, 9, None]
    assert after("flag") == [False] * 3
    assert after("plan", share=0.6).count("injected") == 2


@pytest.mark.parametrize(
    ("kind", "moved", "spread"), [("shift", 20, 10), ("new_topic", 20, 5), ("noise", 0, 22.4)]
)
def test_vectors_move_by_their_usual_distance_from_the_mean(kind, moved, spread):
    changed = injection.into_embeddings(VECTORS, kind, share=0.75, seed=1, size=2)

    rows = changed[(changed != VECTORS).any(axis=1)]
    assert len(rows) == 300
    assert np.linalg.norm(rows.mean(axis=0)) == pytest.approx(moved, abs=1.5)
    assert rows.var(axis=0).sum() ** 0.5 == pytest.approx(spread, rel=0.03)


def test_unit_vectors_stay_so_and_batches_move_the_same_way():
    unit = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)

    first, second = (
        injection.into_embeddings(batch, "shift", share=1, seed=3)
        for batch in (unit[:100], unit[100:])
    )

    assert np.linalg.norm(first, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.corrcoef(first.mean(axis=0), second.mean(axis=0))[0, 1] > 0.95


def test_labels_keep_to_their_scale():
    labels = np.array([0, 1, 10, 100] * 5)
    after = partial(injection.into_labels, labels, share=1, seed=0)

    assert after("flip").tolist() == [100, 10, 1, 0] * 5
    assert after("stricter").tolist() == [0, 0, 1, 10] * 5
    assert sorted(after("shuffle")) == sorted(labels)
    assert (after("shuffle") != labels).any()
    assert (after("flip", share=0.25) != labels).sum() == 5


def test_no_rows_stay_no_rows():
    assert injection.into_embeddings(VECTORS[:0], "shift", share=1, seed=0).shape == (0, 100)
    assert injection.into_features(features_of([]), "query_length", share=1, seed=0).is_empty()
    assert not len(injection.into_labels(np.array([], int), "flip", share=1, seed=0))


@pytest.mark.parametrize(
    ("kind", "share", "cause"),
    [("odd", 0.5, "no kind 'odd': choose from longer"), ("topic", 20, "from 0 to 1, not 20")],
)
def test_an_unknown_kind_or_a_percentage_is_refused(kind, share, cause):
    with pytest.raises(InputError, match=cause):
        injection.into_queries(QUERIES, kind, share=share, seed=0)
