"""From a comparison to the pool that settles it."""

from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from evaluation import inputs
from evaluation.boards import Board, boards_of
from evaluation.holes import BY_HOLES, require_weighable
from evaluation.holes_report import present_topics
from evaluation.significance import require_affordable
from judging.models import Release
from judging.releases import require_extended
from pooling.coverage import expected_topics
from pooling.models import Run
from pooling.runs import find_run
from projects.access import Member
from projects.consequences import Consequences
from projects.errors import Refusal
from projects.models import Job, Project
from qrelsmith.measures import parse_measure
from qrelsmith.wording import count_of
from workflows.holes.picking import holes_for
from workflows.inputs import MOST_JUDGMENTS
from workflows.pool_choice import MOST_BUDGET, PoolChoice
from workflows.pool_chunks import about_usual_chunks, usual_chunking
from workflows.pool_jobs import request_pool
from workflows.pool_picking import Picking
from workflows.pool_plan import contributors_to, plan_pool, refuse_if_quickly_known
from workflows.pool_preview import preview_of


class HolesInput(inputs.ComparisonInput):
    baseline = serializers.CharField(
        max_length=255, required=False, help_text="By default the best of the other runs."
    )
    wanted = None  # type: ignore[assignment]
    until = serializers.ChoiceField(
        list(inputs.UNTIL.items()), default="verdict", help_text="When the pool stops by itself."
    )
    budget = serializers.IntegerField(
        default=None,
        allow_null=True,
        min_value=1,
        max_value=MOST_BUDGET,
        help_text="The most judgments that it may add to the work.",
    )
    judgments_per_item = serializers.IntegerField(default=1, min_value=1, max_value=MOST_JUDGMENTS)


def choice_for(member: Member, release: Release, asked: dict[str, Any]) -> PoolChoice:
    """Its runs are the baseline, and then the run."""
    project, measure = member.project, parse_measure(asked["measure"])
    require_weighable(project, measure)
    require_extended(release)
    [board] = boards_of(inputs.asked_scope(member, release, asked), [measure])
    run = find_run(member, asked["run"])
    baseline = find_run(member, asked["baseline"]) if "baseline" in asked else _best(board, run)
    if baseline == run:
        raise Refusal("Choose two different runs.", field="run")
    method, topics = inputs.asked_method(asked), present_topics(board)
    require_affordable(method, runs=2, pairs=1, topics=len(topics))
    own = set(expected_topics(project)).intersection(topics)
    if not own:
        raise Refusal("The project has none of these topics to show assessors. Upload them first.")
    return PoolChoice(
        strategy=BY_HOLES,
        runs=[board.standing_of(each).run.name for each in (baseline, run)],
        topics=sorted(own),
        depth=measure.cutoff or 0,
        measure=measure.name,
        budget=asked["budget"],
        judgments_per_item=asked["judgments_per_item"],
        options={
            "until": asked["until"],
            "method": asdict(method),
            "family": asked["family"],
            "scope": {name: asked[name] for name in inputs.SCOPE_FIELDS},
            "other_topics": [topic for topic in topics if topic not in own],
        },
        **usual_chunking(project),
    )


def request_holes(by: Member, choice: PoolChoice) -> Job:
    refuse_if_quickly_known(by.project, choice)
    return request_pool(by, choice)


def consequences_of(project: Project, choice: PoolChoice) -> Consequences:
    found = holes_for(Picking(project, choice, contributors_to(project, choice)))
    first = preview_of(project, plan_pool(project, choice))
    stops = f"It stops {inputs.UNTIL[choice.options['until']]}"
    budget = f", or after {count_of(choice.budget, 'judgment')}" if choice.budget else ""
    unreadable = int(found.unreadable.sum())
    return Consequences.of(
        [
            f"A new pool queues at most {count_of(found.to_ask, 'hole')} of "
            f"{' and '.join(choice.runs or [])}. Its first batch takes "
            f"{count_of(first.judgments, 'judgment')}.",
            f"{stops}{budget}.",
            about_usual_chunks(choice),
            *first.warnings,
        ],
        [
            unreadable and f"Not queued, for lack of a text or a query: {unreadable:,}.",
            "Every release stays as it is. The next one will have the new grades.",
        ],
    )


def _best(board: Board, but: Run) -> Run:
    others = [each.run for each in board.standings if each.run != but]
    if not others:
        raise Refusal("There is no other run to compare it with.", field="baseline")
    return others[0]
