"""The strategies by name. The server and `qrelsmith simulate` both choose through here."""

from collections.abc import Callable

from qrelsmith.selection.adaptive import next_batch
from qrelsmith.selection.candidates import Candidates
from qrelsmith.selection.goal import Chosen, Goal
from qrelsmith.selection.ordered import by_depth, by_fused_rank
from qrelsmith.selection.sampled import draw_sample

STRATEGIES: dict[str, Callable[[Candidates, int, Goal], Chosen]] = {
    "depth": by_depth,
    "fused": by_fused_rank,
    "sampled": draw_sample,
    "adaptive": next_batch,
}
IN_BATCHES = ("adaptive",)


def choose(name: str, candidates: Candidates, budget: int, goal: Goal) -> Chosen:
    """At most `budget` open pairs. Ask one that goes in batches again, with the new grades."""
    return STRATEGIES[name](candidates, budget, goal)
