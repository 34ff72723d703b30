"""How a sample was drawn, and how far it has been judged."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from qrelsmith.measures.lists import Integers
from qrelsmith.selection.candidates import PAIR, UNKNOWN, Candidates, Mask
from qrelsmith.stats.pairs import Floats


@dataclass(frozen=True, eq=False)
class Design:
    """A sample's frame as far as it has been judged, by candidate."""

    stratum: Integers
    """0 for a pair that is not in the frame."""
    probability: Floats
    drawn: Mask
    stands_for: Floats
    """For how many ungraded pairs a draw in this place stands, or NaN if none can."""

    @classmethod
    def of(cls, candidates: Candidates, sample: pl.DataFrame) -> "Design":
        frame = sample.with_columns(pl.col(PAIR).cast(pl.String))
        found = candidates.pairs.join(frame, on=PAIR, how="left", maintain_order="left")
        stratum = found["stratum"].rank("dense").fill_null(0).to_numpy().astype(np.int64)
        probability = found["probability"].fill_null(0).to_numpy().astype(np.float64)
        drawn = found["drawn"].fill_null(False).to_numpy()
        is_graded, is_random = candidates.grades != UNKNOWN, (probability > 0) & (probability < 1)
        others = np.divide(1, probability, out=np.ones(len(drawn)), where=is_random) - 1
        # While draws await their grade, those of the same stratum that have one stand in.
        covered = np.bincount(stratum, others * (drawn & is_graded))
        wanted = np.bincount(stratum, is_random & ~is_graded)
        scale = np.divide(wanted, covered, out=np.full(len(wanted), np.nan), where=covered > 0)
        return cls(
            stratum, probability, drawn, np.where(is_random, others * scale[stratum], np.nan)
        )
