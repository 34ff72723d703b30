"""The strategy that picks two runs' holes, the most decisive batch first."""

from evaluation.holes import (
    REMOVED,
    PairHoles,
    family_size,
    find_holes,
    pool_comparing,
    runs_compared_by,
)
from projects.errors import Conflict, Refusal
from projects.members import holders_of
from projects.models import Role
from qrelsmith.errors import InputError
from qrelsmith.stats.method import Method
from qrelsmith.stats.open_verdict import verdict_of
from qrelsmith.stats.stakes import batch_size
from qrelsmith.wording import count_of
from workflows.pool_picking import Picked, Picking, Strategy

_EACH_ASSESSOR = 5
"""The fewest judgments in a batch, so that a large team does not mostly wait."""


def pick_holes(picking: Picking) -> Picked:
    return next_batch(picking, holes_for(picking))


def holes_for(picking: Picking) -> PairHoles:
    project, choice, pool = picking.project, picking.choice, picking.pool
    runs, measure = (
        runs_compared_by(pool) if pool else picking.contributors.runs,
        picking.goal.measure,
    )
    if len(runs) != 2:
        raise Refusal(REMOVED)
    if not pool and (other := pool_comparing(project, runs, measure)):
        raise Conflict(f"Pool {other.number} is already picking these runs' holes.")
    topics = [*picking.contributors.topics, *choice.options["other_topics"]]
    try:
        return find_holes(project, runs, measure, topics=topics, seed=choice.seed)
    except InputError as error:
        # Since the pool began, the scale or the topics may have changed.
        raise Refusal(str(error)) from error


def next_batch(picking: Picking, found: PairHoles) -> Picked:
    """Its sentences name no run, since more people may read them than may see the two."""
    project, choice, holes = picking.project, picking.choice, found.holes
    until = choice.options["until"]
    if stop := _why_settled(picking, found):
        return Picked(holes.candidates.pairs.clear(), stop=stop)
    team = _EACH_ASSESSOR * len(holders_of(project, Role.ASSESSOR)) // choice.judgments_per_item
    size = max(
        batch_size(picking.pool.spent // choice.judgments_per_item if picking.pool else 0), team
    )
    places = holes.first(size, every=until == "all")
    return Picked(holes.candidates.pairs[places], stop="" if len(places) else _why_none(found))


def _why_settled(picking: Picking, found: PairHoles) -> str:
    options = picking.choice.options
    if not len(found.holes.places):
        return "Neither run has a hole left."
    if options["until"] == "all" or found.lead.sign is None:
        return ""
    if options["until"] == "lead":
        return "The holes that are left cannot change which run is ahead."
    family = family_size(options["family"], picking.project.runs.count())
    if not verdict_of(found.lead, Method(**options["method"]), family=family).is_settled:
        return ""
    if not found.lead.room.any():
        return "No hole is left that could move the difference."
    return "The holes that are left can change neither which run is ahead nor the test's verdict."


def _why_none(found: PairHoles) -> str:
    queued, unreadable = int(found.queued.sum()), int(found.unreadable.sum())
    reasons = [
        "No other hole that matters can be queued.",
        queued and f"Being judged or in dispute: {count_of(queued, 'hole')}.",
        unreadable and f"Without a text or a query: {count_of(unreadable, 'hole')}.",
    ]
    return " ".join(str(each) for each in reasons if each)


HOLES = Strategy(
    "Holes of two runs", pick_holes, in_batches=True, card="workflows/holes/_card.html"
)
