"""What stands beside an estimate: the runs' scores on the grades that are known."""

import numpy as np
import polars as pl

from qrelsmith.measures import Measure
from qrelsmith.scoring import Scorer
from qrelsmith.selection.candidates import Candidates, Mask
from qrelsmith.stats.pairs import Floats


def plain_scores(candidates: Candidates, measure: Measure) -> tuple[Floats, Floats]:
    """Each run's score and judged share, over all the topics. NaN for one that lists nothing."""
    # An unknown grade is negative, which keeps a topic that has no other in the mean.
    scorer = Scorer(candidates.pairs.with_columns(grade=pl.Series(candidates.grades)))
    values, judged = np.full((2, candidates.runs), np.nan)
    for run in np.unique(candidates.results[:, 0]):
        _, pair, rank = candidates.results[candidates.results[:, 0] == run].T
        found = scorer.score(candidates.pairs[pair].with_columns(rank=pl.Series(rank)), [measure])
        values[run] = measure.summarise(found.values[measure.name])
        judged[run] = found.judged[measure.name].mean()
    return values, judged


def shares_among(candidates: Candidates, chosen: Mask, depth: int) -> Floats:
    """For each run, the share of its results down to `depth` that are `chosen` pairs."""
    run, pair, _ = candidates.results[candidates.results[:, 2] <= depth].T
    listed = np.bincount(run, minlength=candidates.runs)
    shares: Floats = np.bincount(run, chosen[pair], candidates.runs) / listed.clip(1)
    return shares
