"""A measure taken apart into gains, discounts and an ideal, for grades that are still open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from qrelsmith.errors import InputError
from qrelsmith.measures import Measure
from qrelsmith.measures.average_precision import AVERAGE_PRECISION
from qrelsmith.measures.expected_reciprocal_rank import EXPECTED_RECIPROCAL_RANK, require_on_scale
from qrelsmith.measures.gains import HIGHEST_EXPONENT
from qrelsmith.measures.lists import Integers
from qrelsmith.measures.ndcg import NDCG
from qrelsmith.measures.precision import PRECISION
from qrelsmith.measures.rank_biased_precision import RANK_BIASED_PRECISION
from qrelsmith.measures.recall import RECALL
from qrelsmith.measures.reciprocal_rank import RECIPROCAL_RANK
from qrelsmith.measures.success import SUCCESS
from qrelsmith.stats.pairs import Floats

DEEPEST = 100


class Form(Enum):
    """How a list's discounted gains add up."""

    SUM = auto()
    CASCADE = auto()
    """A gain is the chance that the reader stops there."""
    PRECISIONS = auto()
    """Each counts as often as there are gains down to it."""


@dataclass(frozen=True, eq=False)
class Yardstick:
    """A measure on one scale. Levels are places on the scale, and one more for "no grade"."""

    gains: Floats
    discounts: Floats
    has_ideal: bool
    other_ideal: Callable[[Integers], Floats] | None = None
    """Where `ideal` is not a list with the same discounts."""
    form: Form = Form.SUM

    @classmethod
    def of(cls, measure: Measure, scale: Sequence[int]) -> "Yardstick":
        """For disputes."""
        if not (measure.definition in (NDCG, PRECISION) and _has_fixed_ranks(measure)):
            raise InputError(
                f"disputes cannot be weighed by {measure.name}: choose nDCG or P with a cut-off "
                f"of at most {DEEPEST} and without judged_only, such as nDCG@10 or P(rel=2)@10"
            )
        return cls.for_holes(measure, scale)

    @classmethod
    def for_holes(cls, measure: Measure, scale: Sequence[int]) -> "Yardstick":
        build = _BUILDERS.get(measure.definition.name)
        if build is None or not _has_fixed_ranks(measure):
            *most, last = _BUILDERS
            raise InputError(
                f"holes cannot be weighed by {measure.name}: choose {', '.join(most)} or {last} "
                f"with a cut-off of at most {DEEPEST} and without judged_only, such as nDCG@10"
            )
        return build(measure, scale, np.arange(measure.cutoff or 0, dtype=np.float64) + 1)

    def unit(self, counts: Integers) -> Floats:
        """What a discounted gain of 1 adds to a topic's score, given its count of each level."""
        if not self.has_ideal:
            return np.ones(counts.shape[:-1])
        best_first = np.argsort(-self.gains)
        reach = self.ideal(counts[..., best_first].cumsum(axis=-1))
        ideal = np.diff(reach, axis=-1, prepend=0) @ self.gains[best_first]
        unit: Floats = np.divide(1, ideal, out=np.zeros_like(ideal), where=ideal > 0)
        return unit

    def ideal(self, count: Integers) -> Floats:
        """The sum of an ideal list made of so many gains of 1."""
        if self.other_ideal:
            return self.other_ideal(count)
        return np.append(0, self.discounts.cumsum())[np.minimum(count, len(self.discounts))]

    def total(self, gains: Floats) -> Floats:
        """The sums of lists whose ranks lie along the last axis. None falls when a gain rises."""
        total: Floats = (gains * self._factors(gains)) @ self.discounts
        return total

    def slopes(self, gains: Floats) -> Floats:
        """For each rank of such lists, the sum with a gain of 1 there less the sum with none."""
        slopes = self._factors(gains) * self.discounts
        below = np.zeros(gains.shape[:-1])
        for rank in reversed(range(len(self.discounts))):
            gain, discount = gains[..., rank], self.discounts[rank]
            if self.form is Form.CASCADE:
                slopes[..., rank] *= 1 - below / discount
                below = gain * discount + (1 - gain) * below
            elif self.form is Form.PRECISIONS:
                slopes[..., rank] += below
                below = below + gain * discount
        return slopes

    def _factors(self, gains: Floats) -> Floats:
        """By what the gains above a rank multiply its own."""
        factors = np.ones(gains.shape)
        if self.form is Form.CASCADE:
            factors[..., 1:] = (1 - gains[..., :-1]).cumprod(axis=-1)
        elif self.form is Form.PRECISIONS:
            factors[..., 1:] += gains[..., :-1].cumsum(axis=-1)
        return factors


def _has_fixed_ranks(measure: Measure) -> bool:
    return 0 < (measure.cutoff or 0) <= DEEPEST and not measure.settings["judged_only"]


def _hits(measure: Measure, scale: Sequence[int]) -> Floats:
    return np.array([*(grade >= measure.relevance_level for grade in scale), 0], float)


def _ndcg(measure: Measure, scale: Sequence[int], ranks: Floats) -> Yardstick:
    gains = np.array([*(dict(measure.settings["gains"]).get(g, g) for g in scale), 0], float)
    if measure.settings["dcg"] == "exp-log2":
        if gains.max() > HIGHEST_EXPONENT:
            raise InputError(f"exponential gain needs grades of at most {HIGHEST_EXPONENT}")
        gains = np.exp2(gains) - 1
    # nDCG ignores the gains' unit, and in this one their squares cannot overflow.
    return Yardstick(gains / (gains.max() or 1), 1 / np.log2(ranks + 1), has_ideal=True)


def _rbp(measure: Measure, scale: Sequence[int], ranks: Floats) -> Yardstick:
    discounts = (1 - measure.settings["p"]) * measure.settings["p"] ** (ranks - 1)
    if measure.settings["rel"]:
        return Yardstick(_hits(measure, scale), discounts, has_ideal=False)
    # Dividing by the topic's top grade is an ideal list of one.
    gains = np.array([*scale, 0]) / (max(scale) or 1)
    return Yardstick(gains, discounts, True, lambda count: np.where(count, 1.0, 0.0))


def _err(measure: Measure, scale: Sequence[int], ranks: Floats) -> Yardstick:
    top = measure.settings["max_rel"]
    require_on_scale(max(scale), top)
    return Yardstick((np.exp2([*scale, 0]) - 1) / 2.0**top, 1 / ranks, False, form=Form.CASCADE)


def _binary(
    discounts: Callable[[Floats], Floats], *, has_ideal: bool = False, form: Form = Form.SUM
) -> Callable[[Measure, Sequence[int], Floats], Yardstick]:
    """Such a measure's ideal is the number of relevant documents."""
    return lambda measure, scale, ranks: Yardstick(
        _hits(measure, scale), discounts(ranks), has_ideal, lambda count: count.astype(float), form
    )


_BUILDERS = {
    NDCG.name: _ndcg,
    PRECISION.name: _binary(lambda ranks: np.full(len(ranks), 1 / len(ranks))),
    RECALL.name: _binary(np.ones_like, has_ideal=True),
    AVERAGE_PRECISION.name: _binary(np.reciprocal, has_ideal=True, form=Form.PRECISIONS),
    RECIPROCAL_RANK.name: _binary(np.reciprocal, form=Form.CASCADE),
    SUCCESS.name: _binary(np.ones_like, form=Form.CASCADE),
    RANK_BIASED_PRECISION.name: _rbp,
    EXPECTED_RECIPROCAL_RANK.name: _err,
}
