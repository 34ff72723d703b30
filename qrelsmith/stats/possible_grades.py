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
_STANDING_UNIT = 1.5
_MOST_GIVEN = 20_000
"""More grades from outside the draw would slow the regressions, and teach them little."""
# Prior standard deviations in log odds, for features that range over about one unit.
_FREE, _LIKELY, _DOUBTFUL = 3.0, 1.0, 0.3


@dataclass(frozen=True, eq=False)
class Kinds:
    """Pairs that the regressions take as alike. Those that count for a run come first, singly."""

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


def kinds_of(
    candidates: Candidates,
    counting: Integers,
    discounts: "csr_array",
    labels: Integers,
    is_given: Mask,
) -> Kinds:
    """`discounts` is runs by the `counting` pairs. `labels` are a model's grades, or UNKNOWN."""
    topic, fused = candidates.topic, fused_scores(candidates)
    standing = np.log(fused.clip(fused[fused > 0].min()))
    below = np.delete(np.arange(len(topic)), counting)
    # Pairs below the cut-off matter only by their number, so they can be taken in heaps.
    standing[below] = (standing[below] * 2).round() / 2
    heap = topic[below]
    for trait in (standing, labels, is_given):
        values, codes = np.unique(trait[below], return_inverse=True)
        heap = heap * len(values) + codes
    _, firsts, heap = np.unique(heap, return_index=True, return_inverse=True)
    of_pair, first = np.empty(len(topic), np.int64), np.concatenate([counting, below[firsts]])
    of_pair[counting], of_pair[below] = np.arange(len(counting)), len(counting) + heap
    standing = (standing[first] - standing[counting].mean()) / _STANDING_UNIT
    is_below = np.arange(len(first)) >= len(counting)
    columns = [
        (np.ones(len(first)), _FREE),
        (standing, _FREE),
        (is_below, _LIKELY),
        (is_below * standing, _LIKELY),
        (standing.clip(0), _LIKELY),
        (is_given[first], _FREE),
        *((np.pad(family, (0, len(firsts))), _DOUBTFUL) for family in _families(discounts)),
        *_label_columns(labels[first], topic[first], is_below),
    ]
    features, spreads = zip(*columns, strict=True)
    return Kinds(of_pair, topic[first], np.column_stack(features), np.array(spreads))


def imagine(
    kinds: Kinds, level: Integers, is_given: Mask, levels: int, rng: np.random.Generator
) -> Iterator[Worlds]:
    """`WORLDS` draws from the posterior, a few at a time. `level` is each pair's, or UNKNOWN."""
    size, topics = len(kinds.topic), int(kinds.topic.max()) + 1
    teaches = ~is_given | (rng.random(len(level)) * is_given.sum() < _MOST_GIVEN)
    steps = []
    for step in range(levels - 1):
        reached = np.flatnonzero(teaches & (level >= step))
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


def _families(discounts: "csr_array") -> Floats:
    """The main ways in which runs differ, so that a good family's finds are expected to be good."""
    strengths, directions = np.linalg.eigh((discounts @ discounts.T).toarray())
    main = np.flatnonzero(strengths > strengths[-1] * 1e-9)[-_FAMILIES:]
    scaled = directions[:, main] * np.sqrt(discounts.shape[1] / strengths[main])
    families: Floats = (discounts.T @ scaled).T
    return families


def _label_columns(
    labels: Integers, topic: Integers, is_below: Mask
) -> Iterator[tuple[Floats | Mask, float]]:
    """The regressions weigh the labels by how well they foretell grades, if they do at all."""
    has_label = labels >= 0
    if not has_label.any():
        return
    shares = labels / max(labels.max(), 1)
    centred = (shares - shares[has_label].mean()) * has_label
    yield centred, _FREE
    # A model that is lenient on a whole topic tells less than one that singles a pair out.
    counts = has_label & ~is_below
    yield (np.bincount(topic, centred * counts) / (np.bincount(topic, counts) + 1))[topic], _FREE
    yield ~has_label, _LIKELY
    for cut in (0.25, 0.5, 0.75):
        yield ((shares > cut) - (shares[has_label] > cut).mean()) * has_label, _LIKELY
