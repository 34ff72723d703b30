"""How a sample was drawn, and how far it has been judged."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import PAIR, UNKNOWN, Candidates, Mask
from qrelsmith.selection.sampled import GRADED_BEFORE
from qrelsmith.stats.pairs import Floats


@dataclass(frozen=True, eq=False)
class Design:
    """A sample's frame, by candidate."""

    stratum: Integers
    """0 for a pair that is not in the frame."""
    drawn: Mask
    is_given: Mask
    """The pairs that have a grade for another reason than the draw, and so may be unusual."""
    stands_for: Floats
    """For how many ungraded pairs a draw in this place stands, or NaN if none does."""

    @classmethod
    def of(cls, candidates: Candidates, sample: pl.DataFrame) -> "Design":
        frame = sample.with_columns(pl.col(PAIR).cast(pl.String))
        found = candidates.pairs.join(frame, on=PAIR, how="left", maintain_order="left")
        stratum = found["stratum"].cast(pl.Int64).fill_null(0).to_numpy()
        probability = found["probability"].cast(pl.Float64).fill_null(0).to_numpy()
        drawn = found["drawn"].fill_null(False).to_numpy()
        is_graded = candidates.grades != UNKNOWN
        # Of a run that is gone only the graded pairs are here, and they stand for no others.
        is_random = (probability > 0) & (probability < 1) & (candidates.best_rank > 0)
        others = np.divide(1, probability, out=np.ones(len(drawn)), where=is_random) - 1
        # While draws await their grade, those of the same stratum that have one stand in.
        covered = np.bincount(stratum, others * (drawn & is_graded))
        wanted = np.bincount(stratum, is_random & ~is_graded)
        scale = np.divide(wanted, covered, out=np.full(len(wanted), np.nan), where=covered > 0)
        is_given = is_graded & (~drawn | ((stratum == GRADED_BEFORE) & ~is_random))
        return cls(stratum, drawn, is_given, np.where(is_random, others * scale[stratum], np.nan))

    def evened(self, predicted: Integers, rng: np.random.Generator) -> Integers:
        """A model's grades, thinned until drawn pairs have one as often as the rest.

        Otherwise a model that was asked only about the sample would make every guess look good,
        and one that was asked only about the holes would be relied on without any check.
        """
        drawn, rest = (
            (np.bincount(self.stratum, (predicted >= 0) & part) + 1e-9)
            / (np.bincount(self.stratum, part) + 1e-9)
            for part in (self.drawn, ~self.drawn)
        )
        kept = np.where(self.drawn, (rest / drawn)[self.stratum], (drawn / rest)[self.stratum])
        return np.where(rng.random(len(predicted)) < kept, predicted, UNKNOWN)
