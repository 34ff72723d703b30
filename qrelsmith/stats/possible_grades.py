"""What the missing grades could be, given the known ones, the runs and a model's labels.

A pair climbs the levels of gain one at a time, and each step has its own regression.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import UNKNOWN, Candidates, Mask
from qrelsmith.selection.ordered import fused_scores
from qrelsmith.stats.mixed_logit import fit_logit, log_odds, logistic
from qrelsmith.stats.pairs import Floats, blocks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WORLDS = 100
_FAMILIES = 6
# Prior standard deviations in log odds, for features that range over about one unit.
_FREE, _LIKELY, _DOUBTFUL = 3.0, 1.0, 0.3


@dataclass(frozen=True, eq=False)
class Kinds:
    """Pairs that the regressions cannot tell apart. One that counts for a run is its own kind."""

    of_pair: Integers
    topic: Integers
    features: Floats
    spreads: Floats


@dataclass(frozen=True, eq=False)
class Worlds:
    """Some ways in which judging everything could turn out. The last axis is the world."""

    chances: Floats
    """By level and kind."""
    counts: Integers
    """By level and kind, how many pairs have it, the graded ones included."""


def kinds_of(candidates: Candidates, discounts: "csr_array", labels: Floats) -> Kinds:
    """`discounts` is runs by pairs. `labels` are a model's, from 0 to 1, or NaN."""
    counts = discounts.sum(axis=0) > 0
    fused = fused_scores(candidates)
    is_listed = fused > 0
    standing = np.log(np.where(is_listed, fused, fused[is_listed].min()))
    standing = np.where(counts, standing, (standing * 2).round() / 2)
    has_label = ~np.isnan(labels)
    kind = np.where(counts, -1 - np.arange(len(counts)), candidates.topic)
    for trait in (standing, np.nan_to_num(labels, nan=-1), is_listed):
        values, codes = np.unique(np.where(counts, 0, trait), return_inverse=True)
        kind = kind * len(values) + codes
    _, first, of_pair = np.unique(kind, return_index=True, return_inverse=True)
    standing = (standing[first] - standing[counts].mean()) / 1.5
    columns = [
        (np.ones(len(first)), _FREE),
        (standing, _FREE),
        (standing.clip(0), _LIKELY),
        (~counts[first], _LIKELY),
        (~counts[first] * standing, _LIKELY),
        (~is_listed[first], _FREE),
        *((family[first], _DOUBTFUL) for family in _families(discounts, counts)),
    ]
    if has_label.any():
        columns += _label_columns(labels, candidates.topic, counts, first)
    features, spreads = zip(*columns, strict=True)
    return Kinds(of_pair, candidates.topic[first], np.column_stack(features), np.array(spreads))


def imagine(
    kinds: Kinds, level: Integers, levels: int, rng: np.random.Generator
) -> Iterator[Worlds]:
    """`WORLDS` draws from the posterior, a few at a time. `level` is each pair's, or UNKNOWN."""
    size, topics = len(kinds.topic), int(kinds.topic.max()) + 1
    steps = []
    for step in range(levels - 1):
        reached = np.flatnonzero(level >= step)
        rows = kinds.of_pair[reached]
        steps.append(
            fit_logit(
                kinds.features[rows],
                level[reached] > step,
                kinds.topic[rows],
                topics=topics,
                spreads=kinds.spreads,
            )
        )
    tally = np.bincount((level - UNKNOWN) * size + kinds.of_pair, minlength=(levels + 1) * size)
    ungraded, *graded = tally.reshape(levels + 1, size, 1)
    for block in blocks(WORLDS, size * levels, cells=2**22):
        count = block.stop - block.start
        chances = np.ones((levels, size, count))
        counts = np.empty((levels, size, count), np.int64)
        counts[0] = ungraded
        for step, fit in enumerate(steps):
            climbs = logistic(log_odds(kinds.features, kinds.topic, *fit.draw(count, rng)))
            chances[step + 1] = chances[step] * climbs
            chances[step] -= chances[step + 1]
            counts[step + 1] = _binomial(counts[step], climbs, ungraded[:, 0] > 1, rng)
            counts[step] -= counts[step + 1]
        counts += graded
        yield Worlds(chances, counts)


def _binomial(trials: Integers, chances: Floats, many: Mask, rng: np.random.Generator) -> Integers:
    # Most kinds are one pair, for which this is several times quicker.
    passed: Integers = trials * (rng.random(chances.shape) < chances)
    passed[many] = rng.binomial(trials[many], chances[many])
    return passed


def _families(discounts: "csr_array", counts: Mask) -> Floats:
    """The main ways in which runs differ, so that a good family's finds are expected to be good."""
    strengths, directions = np.linalg.eigh((discounts @ discounts.T).toarray())
    main = np.flatnonzero(strengths > strengths[-1] * 1e-9)[-_FAMILIES:]
    families: Floats = discounts.T @ (directions[:, main] * np.sqrt(counts.sum() / strengths[main]))
    return families.T


def _label_columns(
    labels: Floats, topic: Integers, counts: Mask, first: Integers
) -> list[tuple[Floats, float]]:
    """The regressions weigh the labels by how well they foretell grades, if they do at all."""
    has_label = ~np.isnan(labels)
    centred = np.nan_to_num(labels - labels[has_label].mean())
    # A model that is lenient on a whole topic tells less than one that singles a pair out.
    usual = np.bincount(topic, centred * counts) / (np.bincount(topic, has_label & counts) + 1)
    centred = centred[first]
    columns = [(centred, _FREE), (usual[topic[first]], _FREE), (~has_label[first], _LIKELY)]
    for cut in (0.25, 0.5, 0.75):
        above = (labels > cut) - (labels[has_label] > cut).mean()
        columns.append(((above * has_label)[first], _LIKELY))
    return columns
