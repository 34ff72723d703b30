"""What cancelling a pool, or changing its overlap, would do."""

from typing import Any, NamedTuple

import polars as pl

from judging.judgments import typical_seconds
from judging.releases import base_grades, bases_of
from pooling.models import ItemStatus, Pool
from projects.consequences import Consequences
from projects.members import holders_of
from projects.models import Role
from qrelsmith.wording import count_of
from workflows.pool_changes import (
    overlap_in,
    require_adjustable,
    require_cancellable,
    with_new_asks,
)
from workflows.pool_plan import PAIR
from workflows.pool_preview import ASSUMED_SECONDS


class Shift(NamedTuple):
    """The first three count judgments, the last counts votes on one item, and the rest items."""

    more_work: int
    less_work: int
    judgments: int
    dropped: int
    cut_short: int
    half_rejudged: int
    reopened: int
    wanted_elsewhere: int
    taken_back: int
    most_asked: int


def consequences_of_cancelling(pool: Pool) -> Consequences:
    require_cancellable(pool)
    shift = _shift(pool, None)
    return Consequences.of(
        [
            f"It drops {count_of(shift.dropped, 'unjudged item')}.",
            *_either_way(shift),
        ],
        [
            shift.wanted_elsewhere
            and f"{count_of(shift.wanted_elsewhere, 'open item')} that another pool asks for too.",
            shift.judgments and f"{count_of(shift.judgments, 'judgment')}, for the next release.",
            "The runs. You can pool them again, and nothing is judged twice.",
        ],
    )


def consequences_of_overlap(pool: Pool, overlap: dict[str, Any]) -> Consequences:
    require_adjustable(pool)
    shift = _shift(pool, overlap_in(overlap))
    hours = shift.more_work * (typical_seconds(pool.project) or ASSUMED_SECONDS) / 3600
    people = len(holders_of(pool.project, Role.ASSESSOR))
    changes = [
        shift.more_work
        and f"The work grows by {count_of(shift.more_work, 'judgment')}, about {hours:,.1f} hours.",
        shift.less_work and f"The work shrinks by {count_of(shift.less_work, 'judgment')}.",
        shift.reopened and f"It opens again {count_of(shift.reopened, 'settled item')}.",
        *_either_way(shift),
        shift.more_work
        and shift.most_asked > people
        and f"Too few people: some items need {shift.most_asked} different assessors, and the "
        f"project has {people:,}.",
    ]
    return Consequences.of(
        changes if any(changes) else ["No item needs more or fewer votes than it does now."],
        ["Every judgment and ruling. An item with more votes than are asked for keeps them all."],
    )


def _either_way(shift: Shift) -> list[object]:
    return [
        shift.cut_short
        and f"It decides {count_of(shift.cut_short, 'open item')} on the votes given so far.",
        shift.half_rejudged
        and f"For {count_of(shift.half_rejudged, 'item')} being judged again, those votes replace "
        "the earlier grade in the next release.",
        shift.taken_back
        and f"It takes back {count_of(shift.taken_back, 'item')} that assessors have in hand. "
        "An answer that still comes is kept, outside the consensus.",
    ]


def _shift(pool: Pool, overlap: dict[str, Any] | None) -> Shift:
    uploaded = base_grades(bases_of(pool.project)).select(*PAIR, uploaded=True)
    items = with_new_asks(pool, overlap).join(uploaded, on=PAIR, how="left")
    asked, votes, status = pl.col("asked"), pl.col("votes"), pl.col("status")
    new = pl.max_horizontal("asks", "others", pl.min_horizontal(votes, asked)) * (asked > 0)
    is_open, counts = status == ItemStatus.OPEN.value, status != ItemStatus.EXCLUDED.value
    cut_short = is_open & (new < asked) & (new == votes) & (votes > 0)
    figures = items.select(
        more_work=((new - pl.max_horizontal(asked, votes)).clip(0) * counts).sum(),
        less_work=((asked - new).clip(0) * is_open).sum(),
        judgments=votes.sum(),
        dropped=(is_open & (new == 0)).sum(),
        cut_short=cut_short.sum(),
        half_rejudged=(cut_short & ((pl.col("round") > 1) | pl.col("uploaded"))).sum(),
        reopened=((status == ItemStatus.SETTLED.value) & (new > votes) & (new > asked)).sum(),
        wanted_elsewhere=(is_open & (pl.col("others") > votes)).sum(),
        taken_back=((new < asked) & (votes + pl.col("leases") > new)).sum(),
        most_asked=pl.col("asks").max().fill_null(0),
    )
    return Shift(*figures.row(0))
