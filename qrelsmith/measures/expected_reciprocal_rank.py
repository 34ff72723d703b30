"""Expected reciprocal rank (Chapelle and others, 2009), as TREC's gdeval defines it."""

import numpy as np

from qrelsmith.errors import InputError
from qrelsmith.measures.gains import HIGHEST_EXPONENT
from qrelsmith.measures.lists import GradedLists, Scores
from qrelsmith.measures.measure import Definition
from qrelsmith.measures.parameters import JUDGED_ONLY, Parameter, whole_number


def expected_reciprocal_rank(
    run: GradedLists, ideal: GradedLists, *, cutoff: int | None, max_rel: int
) -> Scores:
    """The reader stops at a result with chance (2^grade - 1) / 2^max_rel."""
    require_on_scale(ideal.grade.max(initial=0), max_rel)
    hits = run.top(cutoff).at_least(1)
    stops = (np.exp2(hits.grade, dtype=np.float64) - 1) / 2.0**max_rel
    reads_on = hits.accumulate(np.multiply, 1 - stops)
    arrives = np.where(hits.so_far() == 1, 1, np.roll(reads_on, 1))
    return hits.total(arrives * stops / hits.rank)


def require_on_scale(highest: int, max_rel: int) -> None:
    if highest > max_rel:
        raise InputError(
            f"ERR takes {max_rel} as the top grade, but the qrels have a grade of {highest}; "
            f"name the top of your scale, as in ERR(max_rel={highest})"
        )


_TOP_GRADE = Parameter(
    "max_rel",
    default=4,
    parse=lambda text: whole_number(text, most=HIGHEST_EXPONENT),
    expected=f"a whole number from 1 to {HIGHEST_EXPONENT}",
    describe=lambda top: f"the gain is 2^grade - 1, on a scale whose top grade is {top}",
)
EXPECTED_RECIPROCAL_RANK = Definition(
    "ERR",
    expected_reciprocal_rank,
    "Expected reciprocal rank at which a reader of {results} is satisfied",
    parameters=(_TOP_GRADE, JUDGED_ONLY),
    gain=lambda settings: "exponential",
)
