"""The strategy of a pool that fills the holes of the latest checks."""

from evaluation.candidates import queued_pairs
from evaluation.standing_grades import grades_now
from monitoring.schedules.holes import holes_of
from workflows.pool_items import PAIR
from workflows.pool_picking import Picked, Picking, Strategy

LIVE_HOLES = "live_holes"
_NONE_LEFT = "Each hole is graded or queued already. The next release will have those grades."


def _pick(picking: Picking) -> Picked:
    project, holes = picking.project, holes_of(picking.project)
    holes = holes.filter(holes["topic"].is_in(picking.contributors.topics))
    if holes.is_empty():
        return Picked(holes, stop="The latest checks have no holes in the project's topics.")
    # The queue first, so that an item which is settled meanwhile is in one or the other.
    for taken in (queued_pairs(project), grades_now(project)):
        holes = holes.join(taken.select(PAIR), on=PAIR, how="anti", maintain_order="left")
    return Picked(holes, stop="" if holes.height else _NONE_LEFT)


STRATEGY = Strategy(
    "Holes of live systems", _pick, uses_runs=False, card="workflows/_live_holes_card.html"
)
