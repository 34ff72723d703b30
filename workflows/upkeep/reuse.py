"""What pooling again would reuse, and what it would ask for."""

from dataclasses import dataclass, replace

import polars as pl

from pooling.items import items_of_pairs
from pooling.pooled import pooled_in
from projects.consequences import Consequences
from projects.errors import Conflict
from projects.models import Project
from projects.rubrics import current_rubric
from projects.topics import topic_ids
from qrelsmith.wording import count_of, some_of
from workflows.pool_choice import BY_DEPTH
from workflows.pool_items import PAIR, stale_pairs
from workflows.pool_plan import Plan, plan_pool
from workflows.pool_preview import Preview, preview_of
from workflows.pool_strategies import STRATEGIES
from workflows.upkeep.repooling import Repool

_NO_RECORD = "No planned pool is behind these qrels, so it is not known which runs are new to them."


@dataclass(frozen=True)
class Reuse:
    settings_of: str | None
    new_runs: list[str]
    runs_left_out: list[str]
    reused_judgments: int
    reused_uploaded_grades: int
    new_pairs: int
    stale_pairs: int
    stale_pairs_left: int
    judgments: int
    hours: float


def plan_of(repool: Repool) -> Plan:
    plan, pooled = plan_pool(repool.project, repool.choice), pooled_in(repool.project)
    if not plan.judgments and all(map(pooled.pools_with, plan.runs)):
        raise Conflict(
            "There is nothing to pool again: each of these runs is in a pool, and all their "
            "pairs are graded or queued."
        )
    return plan


def preview_repool(repool: Repool) -> tuple[Reuse, Consequences]:
    project, choice, plan = repool.project, repool.choice, plan_of(repool)
    preview, stale = preview_of(project, plan), stale_pairs(project)
    # A budget buys only what has no grade, yet all the grades within its depth serve the runs.
    in_full = replace(choice, strategy=BY_DEPTH, budget=None)
    reach = plan if choice.is_whole_depth else plan_pool(project, in_full)
    asked = plan.items.group_by(PAIR).agg(pl.max("target")).filter(target=0)
    renewed = asked.join(stale, on=PAIR).height
    reuse = Reuse(
        settings_of=str(repool.model.number) if repool.model else None,
        new_runs=[run.name for run in repool.came_since if repool.model and run in plan.runs],
        runs_left_out=[run.name for run in repool.came_since if run not in plan.runs],
        reused_judgments=_votes_on(project, reach.items.join(stale, on=PAIR, how="anti")),
        reused_uploaded_grades=reach.already_graded,
        new_pairs=asked.height - renewed,
        stale_pairs=renewed,
        stale_pairs_left=stale.join(reach.items, on=PAIR, how="semi").height - renewed,
        judgments=preview.judgments,
        hours=preview.hours,
    )
    return reuse, _in_words(repool, reuse, preview)


def _votes_on(project: Project, planned: pl.DataFrame) -> int:
    topics, is_split = topic_ids(project), "end" in planned.columns
    rows = planned.filter(pl.col("target") > 0).select(*PAIR, "round").iter_rows()
    kept = {(topics[topic], doc, number) for topic, doc, number in rows}
    items = items_of_pairs(current_rubric(project).rubric, [each[:2] for each in kept])
    items = items.filter(end__gt=0) if is_split else items.filter(end=0)
    found = items.filter(votes__gt=0).values_list("votes", "topic", "doc", "round")
    return sum(row[0] for row in found if row[1:] in kept)


def _in_words(repool: Repool, reuse: Reuse, preview: Preview) -> Consequences:
    choice, new, left_out = repool.choice, reuse.new_runs, reuse.runs_left_out
    whose = f"the settings of pool {reuse.settings_of}" if repool.model else "the usual settings"
    which = f"New runs: {some_of(new)}." if new else "It has no new run."
    settings = [
        choice.strategy != BY_DEPTH and STRATEGIES[choice.strategy].label.lower(),
        f"depth {choice.depth:,}",
        choice.budget and f"a new budget of {count_of(choice.budget, 'judgment')}",
        f"{count_of(choice.judgments_per_item, 'judgment')} for each item",
        choice.topics and count_of(len(choice.topics), "topic"),
    ]
    return Consequences.of(
        [
            f"A new pool takes {count_of(len(preview.runs), 'run')}, with {whose}: "
            f"{', '.join(str(each) for each in settings if each)}.",
            which if repool.model else _NO_RECORD,
            left_out and f"Left out by a limit on runs, or by its teams: {some_of(left_out)}.",
            f"New pairs to judge: {reuse.new_pairs:,}.",
            f"Stale pairs, asked again since their text has changed: {reuse.stale_pairs:,}.",
            f"That adds {count_of(reuse.judgments, 'judgment')} to the work, about "
            f"{reuse.hours:,.1f} hours.",
            STRATEGIES[choice.strategy].in_batches and "This is its first batch. More will follow.",
            preview.items_without_text
            and f"Waiting for their document's text: {preview.items_without_text:,}.",
            repool.caution,
            *preview.warnings,
        ],
        [
            f"Judgments that are reused: {reuse.reused_judgments:,}.",
            reuse.reused_uploaded_grades
            and f"Uploaded grades that are reused: {reuse.reused_uploaded_grades:,}.",
            reuse.stale_pairs_left
            and "Stale pairs that are not asked again, as they are still being judged or are "
            f"beyond the budget: {reuse.stale_pairs_left:,}.",
            "Earlier pools and releases.",
        ],
    )
