"""What a pool would cost, and what could keep it from being finished."""

import math
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from judging.staffing.pace import ASSUMED_SECONDS, typical_seconds
from pooling.submissions import LATE, OVER_LIMIT, now, terms_of
from projects.corpora.attached import out_of_reach, warning_about
from projects.documents import without_text
from projects.errors import Refusal
from projects.members import holders_of
from projects.models import OnTie, Project, Role
from qrelsmith.wording import count_of, some_of
from workflows.pool_choice import (
    ADAPTIVE,
    MOST_BUDGET,
    PoolChoice,
    left_out_by_default,
    runs_on_offer,
)
from workflows.pool_defaults import defaults_of
from workflows.pool_plan import SPENT, Plan
from workflows.pool_strategies import STRATEGIES

LONG_HOURS_EACH = 80
MOST_LISTED = 1000
NO_PURPOSE = (
    "The project does not yet state its users, their task and what relevance means. "
    "Assessors need that before they start."
)
_MAY_SKIP_TOPICS = (
    "An adaptive pool may pass over whole topics, above all with few judgments for each. A topic "
    "that gets no grade is not in the release. To keep them all, pool to depth 1 first."
)


@dataclass(frozen=True)
class Preview:
    runs: list[str]
    topics: int
    pairs: int
    items: int
    new_items: int
    already_graded: int
    judgments: int
    budget: int | None
    in_batches: bool
    seconds_per_judgment: float
    pace_is_measured: bool
    hours: float
    assessors: int
    items_without_text: int
    documents_without_text: int
    lacking_text: list[str]
    documents_to_fetch: int
    largest_topic: int
    warnings: list[str]


def choice_from(project: Project, asked: dict[str, Any]) -> PoolChoice:
    """Hours become judgments at the project's pace today, which the pool does not follow."""
    asked = {"depth": defaults_of(project).depth, **asked}
    if (hours := asked.get("hours")) is None:
        return PoolChoice(**asked)
    seconds = typical_seconds(project) or ASSUMED_SECONDS
    if not (budget := math.floor(round(hours * 3600 / seconds, 6))):
        message = f"That is less than one judgment, which takes {seconds:g} seconds."
        raise Refusal(message, field="hours")
    return replace(PoolChoice(**asked), budget=min(budget, MOST_BUDGET))


def preview_of(project: Project, plan: Plan, *, has_fetched: bool = False) -> Preview:
    items = plan.items.with_columns(added=(pl.col("asks") - pl.col("target")).clip(0))
    work = items.filter(pl.col("added") > 0)
    absent = without_text(project, work["doc"].unique())
    lacking = sorted(absent if has_fetched else out_of_reach(project, absent))
    budget, in_batches, measured = plan.choice.budget, not plan.stop, typical_seconds(project)
    judgments = budget if in_batches and budget else int(work["added"].sum())
    seconds = measured or ASSUMED_SECONDS
    assessors = len(holders_of(project, Role.ASSESSOR))
    return Preview(
        runs=[run.name for run in plan.runs],
        topics=items["topic"].n_unique(),
        pairs=plan.pairs,
        items=plan.size,
        new_items=plan.new_items,
        already_graded=plan.already_graded,
        judgments=judgments,
        budget=budget,
        in_batches=in_batches,
        seconds_per_judgment=seconds,
        pace_is_measured=measured is not None,
        hours=judgments * seconds / 3600,
        assessors=assessors,
        items_without_text=work.filter(pl.col("doc").is_in(lacking)).height,
        documents_without_text=len(lacking),
        lacking_text=lacking[:MOST_LISTED],
        documents_to_fetch=len(absent) - len(lacking),
        largest_topic=max(items["topic"].unique_counts(), default=0),
        warnings=[
            *_submission_warnings(project, plan),
            *_warnings(project, work, assessors, judgments * seconds / 3600),
            *_chunk_warnings(plan),
            *_budget_warnings(project, plan),
            *filter(None, [warning_about(project)]),
        ],
    )


def _submission_warnings(project: Project, plan: Plan) -> list[str]:
    terms, warnings = terms_of(project), []
    if not terms.are_set:
        return []
    extended = {team: until for team, until in terms.extensions.items() if until >= now()}
    if terms.deadline and terms.deadline >= now():
        warnings.append(
            f"The deadline has not passed: until {terms.spelled(terms.deadline)}, teams can add, "
            "replace and withdraw runs, and this pool will not follow."
        )
    elif extended:
        names = sorted(project.teams.filter(pk__in=extended).values_list("name", flat=True))
        warnings.append(
            f"Not every deadline has passed: {some_of(names)} can still change runs, until "
            f"{terms.spelled(max(extended.values()))} at the latest."
        )
    reasons = left_out_by_default(project, runs_on_offer(project))
    pooled, picked = {run.name for run in plan.runs}, plan.choice.runs or []
    for why in (LATE, OVER_LIMIT):
        names = [name for name, reason in reasons.items() if reason == why]
        if left_out := [name for name in names if name not in picked]:
            warnings.append(f"Left out as {why}, unless you pick them: {some_of(left_out)}.")
        if taken := [name for name in names if name in pooled]:
            warnings.append(f"Pooled though {why}, since you picked them: {some_of(taken)}.")
    return warnings


def _budget_warnings(project: Project, plan: Plan) -> list[str]:
    choice, warnings = plan.choice, []
    if choice.budget is None or not STRATEGIES[choice.strategy].offered or plan.picked is None:
        return []
    if plan.stop and plan.stop != SPENT:
        warnings.append(
            f"Of the budget, {count_of(choice.budget - plan.judgments, 'judgment')} would be left "
            f"over: the runs have no more to judge in their top {choice.depth:,}."
        )
    if choice.strategy == ADAPTIVE:
        warnings.append(_MAY_SKIP_TOPICS)
    if project.on_tie == OnTie.EXTRA_VOTE and (plan.items["asks"] > 1).any():
        warnings.append("The extra votes that break ties come on top of the budget.")
    return warnings


def _chunk_warnings(plan: Plan) -> list[str]:
    if not plan.choice.chunks:
        return []
    firsts, choice, warnings = plan.items.filter(pl.col("chunk_number") == 1), plan.choice, []
    is_other = (pl.col("chunk_size") != choice.chunk_size) | (pl.col("roll_up") != choice.roll_up)
    if others := firsts.filter(is_other).height:
        warnings.append(
            "An earlier pool's chunk size and roll-up stay in force for "
            f"{count_of(others, 'document')}. "
            "To change them, cancel that pool, or judge again once it is finished."
        )
    if firsts["unit_id"].has_nulls() and choice.budget:
        warnings.append(
            "Some documents have no text yet, so their chunks cannot be counted. Unless a corpus "
            "has it, a pool with a budget is refused."
        )
    elif firsts["unit_id"].has_nulls():
        warnings.append(
            "A document with no text counts as one item here. It is split when its text comes, "
            "so the work may grow."
        )
    return warnings


def _warnings(project: Project, work: pl.DataFrame, assessors: int, hours: float) -> list[str]:
    if work.is_empty():
        return ["This pool asks for nothing that is not graded or asked for already."]
    warnings, most = [], max(work["asks"])
    if most > assessors:
        warnings.append(
            f"Too few people: some items need {count_of(most, 'different assessor')}, and the "
            f"project has {assessors:,}. The pool cannot be finished until more join."
        )
    elif hours / assessors > LONG_HOURS_EACH:
        warnings.append(
            f"Few people for the work: it is {hours / assessors:,.0f} hours for each assessor. "
            "Choose a smaller depth, or invite more."
        )
    if most > 1 and not holders_of(project, Role.ADJUDICATOR):
        warnings.append("Nobody is an adjudicator, so disputes would stay open.")
    if not project.states_purpose:
        warnings.append(NO_PURPOSE)
    return warnings
