"""The ways in which the topics' scores become one figure."""

from enum import Enum

import numpy as np

from qrelsmith.measures.lists import Scores

_FLOOR = 1e-5  # Otherwise one topic at 0 would make any geometric mean 0.


class Summary(Enum):
    MEAN = "mean"
    GEOMETRIC_MEAN = "geometric mean"
    SUM = "sum"

    def of(self, values: Scores) -> float:
        if not len(values):
            return 0.0
        if self is Summary.GEOMETRIC_MEAN:
            return float(np.exp(_total(self.terms(values)) / len(values)))
        return _total(values) / (len(values) if self is Summary.MEAN else 1)

    def terms(self, values: Scores) -> Scores:
        """What is added up. Their mean puts runs in the same order as the summary does."""
        return np.log(np.maximum(values, _FLOOR)) if self is Summary.GEOMETRIC_MEAN else values


def _total(values: Scores) -> float:
    """Adds in order, as trec_eval does, so that a mean on the edge of a digit rounds its way."""
    return float(np.cumsum(values)[-1])
