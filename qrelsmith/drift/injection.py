"""Synthetic drift, to try alerts and to measure power.

Each function returns a copy in which `share` of the rows, drawn by `seed`, are changed.
"""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from qrelsmith.errors import InputError, quoted

# A synthetic query takes one phrase from each list, and {} stands for the real query.
_PHRASES = {
    "longer": [
        ["{} explained in simple words", "{} with a list of examples", "{} compared side by side"],
        ["for someone who is new to it", "and what to look out for", "and where to read more"],
    ],
    "entities": [
        ["{} in New York", "{} in Buenos Aires", "{} near Lake Geneva", "{} in South Korea"],
        ["since 1998", "before 2015", "in March 2021", "under ISO 9001"],
    ],
    "language": [
        ["wo finde ich", "wer verkauft", "wie teuer sind", "wann gibt es wieder"],
        ["günstige", "gebrauchte", "zuverlässige", "schöne"],
        ["fahrräder", "kühlschränke", "winterschuhe", "gartenmöbel", "kinderbücher"],
    ],
    "topic": [
        ["how to prune", "when to repot", "best soil for", "how often to water", "pests on"],
        ["young", "dwarf", "indoor", "wilting"],
        ["bonsai", "lemon trees", "orchids", "ferns", "climbing roses"],
    ],
}
QUERY_KINDS = tuple(_PHRASES)
EMBEDDING_KINDS = ("new_topic", "shift", "noise")
LABEL_KINDS = ("flip", "stricter", "shuffle")
NEW_CATEGORY = "injected"


def into_queries(queries: Sequence[str], kind: str, *, share: float, seed: int) -> list[str]:
    """Adds words or names to queries, or swaps them for German ones or ones about gardening."""
    _require_among(kind, QUERY_KINDS, "kind")
    random, changed = np.random.default_rng(seed), list(queries)
    for row in _chosen(len(changed), share, random):
        phrases = [each[random.integers(len(each))] for each in _PHRASES[kind]]
        changed[row] = " ".join(phrases).format(changed[row])
    return changed


def into_features(
    features: pl.DataFrame, feature: str, *, share: float, seed: int, size: float = 1.0
) -> pl.DataFrame:
    """Raises a number by `size` standard deviations, or replaces a category by a new one."""
    _require_among(feature, features.columns, "feature")
    column = features[feature]
    rows = _chosen(len(column), share, np.random.default_rng(seed))
    if column.dtype.is_numeric():
        deviation: Any = column.cast(pl.Float64).fill_nan(None).std()
        rise = size * (deviation or 1.0)
        moved = pl.col(feature) + (math.ceil(rise) if column.dtype.is_integer() else rise)
        features = features.cast({feature: pl.Int64 if column.dtype.is_integer() else pl.Float64})
    elif column.dtype == pl.Boolean:
        moved = pl.lit(column.sum() < column.count() / 2)  # The rarer of the two.
    else:
        moved, features = pl.lit(NEW_CATEGORY), features.cast({feature: pl.String})
    is_chosen = pl.Series(np.isin(np.arange(len(column)), rows))
    return features.with_columns(pl.when(is_chosen).then(moved).otherwise(feature).alias(feature))


def into_embeddings(
    embeddings: NDArray[Any], kind: str, *, share: float, seed: int, size: float = 1.0
) -> NDArray[np.float32]:
    """Moves vectors by `size` times their usual distance from the mean. Unit vectors stay so.

    `shift` moves them all one way, `new_topic` also draws them together, and `noise` moves each
    its own way. The one way depends on the seed alone, so that batches of a stream agree on it.
    """
    _require_among(kind, EMBEDDING_KINDS, "kind")
    random, changed = np.random.default_rng(seed), np.array(embeddings, np.float32)
    way = _unit(random.normal(size=tuple(changed.shape[1:])))
    rows = _chosen(len(changed), share, random)
    if not len(rows):
        return changed
    moved, centre = changed[rows], changed.mean(axis=0)
    distance = size * (math.sqrt(changed.var(axis=0).sum()) or 1.0)
    if kind == "new_topic":
        moved = (moved + centre) / 2
    moved = moved + distance * (_unit(random.normal(size=moved.shape)) if kind == "noise" else way)
    are_unit = np.allclose(np.linalg.norm(changed, axis=1), 1, atol=0.01)
    changed[rows] = _unit(moved) if are_unit else moved
    return changed


def into_labels(labels: NDArray[Any], kind: str, *, share: float, seed: int) -> NDArray[Any]:
    """Among the grades that occur: turns the scale over, goes one lower, or deals them anew."""
    _require_among(kind, LABEL_KINDS, "kind")
    random = np.random.default_rng(seed)
    scale, places = np.unique(labels, return_inverse=True)
    rows = _chosen(len(places), share, random)
    if kind == "flip":
        places[rows] = len(scale) - 1 - places[rows]
    elif kind == "stricter":
        places[rows] = np.maximum(places[rows] - 1, 0)
    else:
        places[rows] = random.permutation(places[rows])
    return scale[places]


def _chosen(count: int, share: float, random: np.random.Generator) -> NDArray[np.int64]:
    if not 0 <= share <= 1:
        raise InputError(f"the share must be from 0 to 1, not {share}")
    return random.choice(count, round(share * count), replace=False)


def _require_among(name: str, known: Collection[str], noun: str) -> None:
    if name not in known:
        raise InputError(f"there is no {noun} {quoted(name)}: choose from {', '.join(known)}")


def _unit(vectors: NDArray[Any]) -> NDArray[Any]:
    unit: NDArray[Any] = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
