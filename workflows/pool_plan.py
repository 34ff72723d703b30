"""Working out what a pool, or its next batch, would hold, before anything is created."""

from bisect import bisect_right
from dataclasses import dataclass

import polars as pl

from evaluation.standing_grades import has_many_grades
from judging.releases import without_model_labels
from pooling.models import Pool, Run
from pooling.runs import ranking_if_kept
from pooling.samples import read_frame
from projects.errors import Refusal
from projects.models import Project
from projects.other_ids import under_present_ids, wording_ids
from projects.topics import topic_ids
from qrelsmith.selection.depth import depth_pool
from qrelsmith.wordings import under_topics
from workflows.pool_choice import (
    Contributors,
    PoolChoice,
    find_contributors,
    remaining_contributors,
    with_topics_drawn,
)
from workflows.pool_items import (
    PAIR,
    items_for,
    judgments_added,
    marked_again,
    not_excluded,
    with_asks,
)
from workflows.pool_picking import Picking
from workflows.pool_strategies import STRATEGIES

_PAIR_TYPES = pl.Schema(dict.fromkeys(PAIR, pl.String))
SPENT = "The budget is spent."
_TOO_SMALL = "The budget does not cover one more document, with the judgments that each needs."
_NOTHING_LEFT = "All that it could pick is graded or queued already."
_ALL_AT_ONCE = "All of it was picked at once."


@dataclass(frozen=True, eq=False)
class Plan:
    runs: list[Run]
    pairs: int
    """All that the contributors bring, with or without a grade."""
    items: pl.DataFrame
    """What the pool asks for: topic, doc, round and asks, with the present target.

    A chunk also has its start, its end and its `Pin`.
    """
    choice: PoolChoice
    picked: pl.DataFrame | None = None
    """If a strategy picked them, the pairs that are queued: topic, doc, again and asks."""
    sample: pl.DataFrame | None = None
    stop: str = _ALL_AT_ONCE
    """Why no batch follows. Empty if one may."""

    @property
    def queued_pairs(self) -> int:
        return self.items.select(PAIR).n_unique()

    @property
    def size(self) -> int:
        return self.items.height + self.already_graded

    @property
    def new_items(self) -> int:
        return self.items.filter(pl.col("target") == 0).height

    @property
    def already_graded(self) -> int:
        return self.pairs - self.queued_pairs

    @property
    def judgments(self) -> int:
        return judgments_added(self.items)


def contributors_to(project: Project, choice: PoolChoice) -> Contributors:
    return find_contributors(project, choice, uses_runs=STRATEGIES[choice.strategy].uses_runs)


def plan_pool(project: Project, choice: PoolChoice) -> Plan:
    choice = with_topics_drawn(project, choice)
    contributors = contributors_to(project, choice)
    if not choice.is_whole_depth:
        return _plan_batch(Picking(project, choice, contributors))
    rankings = (ranking_if_kept(run, depth=choice.depth) for run in contributors.runs)
    tops = depth_pool((each for each in rankings if each is not None), depth=choice.depth)
    earlier = (
        under_present_ids(project, without_model_labels(each)) for each in contributors.releases
    )
    parts = [under_topics(tops, wording_ids(project))]
    parts += [each.filter(pl.col("grade") > 0)[PAIR] for each in earlier]
    pairs = pl.concat(parts).unique().filter(pl.col("topic").is_in(contributors.topics))
    pairs = not_excluded(project, pairs)
    if pairs.is_empty():
        raise Refusal("The contributors have no documents for these topics.")
    items = with_asks(items_for(project, marked_again(project, pairs, choice), choice), choice)
    return Plan(contributors.runs, pairs.height, items, choice)


def refuse_if_quickly_known(project: Project, choice: PoolChoice) -> None:
    """Refuse at once what the job would refuse, unless finding that out takes long."""
    if not has_many_grades(project):
        plan_pool(project, choice)


def plan_next_batch(pool: Pool) -> Plan:
    """A `Refusal` says why there is none."""
    choice = PoolChoice(**pool.choice)
    return _plan_batch(Picking(pool.project, choice, remaining_contributors(pool), pool))


def plan_resumed(pool: Pool) -> Plan:
    """What a job that was interrupted has left to queue of its batch."""
    choice, picked = PoolChoice(**pool.choice), read_frame(pool, pool.picked)
    picked = picked.filter(pl.col("topic").is_in(list(topic_ids(pool.project))))
    pairs = picked.join(_pairs_in(pool), on=PAIR, how="anti")
    items = _asking(items_for(pool.project, pairs, choice), pairs, choice)
    return Plan([], pairs.height, items, choice)


def _plan_batch(picking: Picking) -> Plan:
    project, choice, left = picking.project, picking.choice, picking.left
    strategy = STRATEGIES[choice.strategy]
    if not picking.most:
        raise Refusal(SPENT if picking.pool else _TOO_SMALL, field="budget")
    picked = strategy.pick(picking)
    pairs = picked.pairs.cast(_PAIR_TYPES).unique(PAIR, keep="first", maintain_order=True)
    if picking.pool:
        # Or a strategy that insists on a pair which gets no grade would go on for ever.
        pairs = pairs.join(_pairs_in(picking.pool), on=PAIR, how="anti", maintain_order="left")
    pairs = marked_again(project, not_excluded(project, pairs), choice)
    if pairs.is_empty():
        raise Refusal(picked.stop or _NOTHING_LEFT)
    items = _asking(items_for(project, pairs, choice), pairs, choice)
    stop = picked.stop or ("" if strategy.in_batches else _ALL_AT_ONCE)
    if judgments_added(items) > left:
        if picked.sample is not None:
            raise Refusal("This draw needs more judgments than the budget has.", field="budget")
        pairs, items = _cut_to(left, pairs, items, choice)
        stop = SPENT
    elif not choice.pairs_for(left - judgments_added(items)):
        stop = picked.stop or SPENT
    queued = items.select(*PAIR, "asks").unique().join(pairs.select(*PAIR, "again"), on=PAIR)
    runs = picking.contributors.runs
    return Plan(runs, pairs.height, items, choice, queued, picked.sample, stop)


def _cut_to(
    left: int, pairs: pl.DataFrame, items: pl.DataFrame, choice: PoolChoice
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The first pairs that the judgments pay for, and their items."""
    placed = items.drop("asks").join(
        pairs.select(PAIR).with_row_index("place"), on=PAIR, maintain_order="left"
    )

    def first(count: int) -> pl.DataFrame:
        return _asking(placed.filter(pl.col("place") < count).drop("place"), pairs, choice)

    # The cost need not rise with each pair, but a search ends on one that it has seen to fit.
    count = bisect_right(range(1, pairs.height), left, key=lambda n: judgments_added(first(n)))
    if not count:
        raise Refusal(_TOO_SMALL, field="budget")
    return pairs.head(count), first(count)


def _asking(items: pl.DataFrame, pairs: pl.DataFrame, choice: PoolChoice) -> pl.DataFrame:
    if "asks" not in pairs.columns:
        return with_asks(items, choice)
    return items.join(pairs.select(*PAIR, "asks"), on=PAIR, maintain_order="left")


def _pairs_in(pool: Pool) -> pl.DataFrame:
    rows = pool.entries.values_list("item__topic__key", "item__doc")
    return pl.DataFrame(list(rows), _PAIR_TYPES, orient="row")
