"""What a model's labels were worth, in human ones."""

import numpy as np
import polars as pl

from qrelsmith.selection.candidates import Candidates
from qrelsmith.selection.goal import Estimates, Goal
from qrelsmith.selection.sampled import sway
from qrelsmith.stats.sample_design import Design

_GROWTH = np.geomspace(1, 1000, 400)


def labels_saved(
    candidates: Candidates, sample: pl.DataFrame, goal: Goal, plain: Estimates, powered: Estimates
) -> int:
    """How many more pairs the sample needs, to give as narrow intervals without the model.

    It is 0 if the model did not narrow them. A larger sample raises every chance in proportion,
    and a stratum's share of the variance falls to nothing as its chance nears 1.
    """
    before, after = (np.mean((each.high - each.low) ** 2) for each in (plain, powered))
    design = Design.of(candidates, sample)
    rows = ~np.isnan(design.stands_for)
    if not (after < before and rows.any()):
        return 0
    # As far as the draws have been judged.
    chances, kind = np.unique(1 / (1 + design.stands_for[rows]), return_inverse=True)
    grown = np.minimum(_GROWTH[:, None] * chances, 1)
    variance = (1 / grown - 1) @ np.bincount(kind, sway(candidates, goal.measure)[rows] ** 2)
    size = grown @ np.bincount(kind)
    enough = slice(np.argmin(variance) + 1)
    needed = np.interp(-variance[0] * after / before, -variance[enough], size[enough])
    return round(float(needed - size[0]))
