"""The order of the runs, and how far another set of scores keeps it."""

import numpy as np

from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Integers, Scores
from qrelsmith.stats.correlation import rank_correlations
from qrelsmith.stats.pairs import DECIMALS

ALIKE = 0.9
"""The Kendall's tau from which two rankings are customarily taken as the same."""
_ROWS_AT_ONCE = 25


def places_by(measure: Measure, values: Scores) -> Integers:
    """From 1. Runs that tie share the higher place, as on the leaderboard."""
    worst_last = np.round(-values if measure.higher_is_better else values, DECIMALS)
    return np.searchsorted(np.sort(worst_last), worst_last) + 1


def taus_to(reference: Scores, rows: Scores) -> Scores:
    """Kendall's tau-b of each row. A row in which all runs tie keeps nothing of the order."""
    parts = (rows[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE))
    taus = [rank_correlations(np.vstack([reference, part]))[0, 1:] for part in parts]
    return np.nan_to_num(np.concatenate(taus))


def tau_to(reference: Scores, values: Scores) -> float | None:
    return float(taus_to(reference, values[np.newaxis])[0]) if has_order(reference) else None


def has_order(values: Scores) -> bool:
    return len(np.unique(values.round(DECIMALS))) > 1
