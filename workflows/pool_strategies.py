"""The strategies that pick a pool's pairs. Pools store their names, so none is ever renamed."""

from qrelsmith.selection.ordered import by_depth
from workflows.pool_choice import BY_DEPTH
from workflows.pool_picking import Picked, Picking, Strategy


def _by_the_library(picking: Picking) -> Picked:
    """Just as `qrelsmith simulate` does."""
    chosen = by_depth(picking.candidates, picking.most, picking.goal)
    return Picked.of(chosen, picking.candidates)


STRATEGIES: dict[str, Strategy] = {
    BY_DEPTH: Strategy("Depth", _by_the_library, offered=True),
}
