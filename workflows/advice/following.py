"""From a report's question to a pool, and what that pool would queue."""

from dataclasses import asdict
from typing import Any

import polars as pl
from rest_framework import serializers

from evaluation.inputs import asked_scope
from evaluation.trust.inputs import TrustInput
from evaluation.trust.origins import ADVICE, History
from evaluation.trust.reports import Question, runs_in_sight
from judging.models import Release
from judging.releases import require_extended
from projects.access import Member
from projects.consequences import Consequences
from projects.errors import Refusal
from projects.models import Project
from projects.other_ids import other_ids
from projects.topics import topic_ids
from qrelsmith.trust.wanted import FIRST_VOTES, HOLES, POOLABLE, SECOND_VOTES
from qrelsmith.wording import count_of
from workflows.pool_choice import PoolChoice
from workflows.pool_chunks import about_usual_chunks, usual_chunking
from workflows.pool_plan import plan_pool
from workflows.pool_preview import preview_of


class AdviceInput(TrustInput):
    advice = serializers.ListField(
        child=serializers.ChoiceField(POOLABLE),
        default=list,
        max_length=len(POOLABLE),
        help_text=f"By default {' and '.join(FIRST_VOTES)}. Give {SECOND_VOTES} alone.",
    )


def choice_for(member: Member, release: Release, asked: dict[str, Any]) -> PoolChoice:
    require_extended(release)
    scope, advice = asked_scope(member, release, asked), sorted(set(asked["advice"] or FIRST_VOTES))
    if SECOND_VOTES in advice and len(advice) > 1:
        raise Refusal(f"Give {SECOND_VOTES} alone: it needs a pool of its own.", field="advice")
    question, history, runs = Question.of(scope, asked), History(release), runs_in_sight(scope)
    if not runs:
        raise Refusal("There is nothing to pool: the project has no runs.")
    # A pool's runs count as pooled from then on, which is true only if their holes are filled.
    study = question.study(history, [] if HOLES in advice else runs)
    contributors = runs if HOLES in advice else study.pooled_runs
    chosen = set(scope.ids).difference(question.without)
    return PoolChoice(
        depth=study.hole_depth,
        runs=[run.name for run in contributors],
        topics=_present(member.project, chosen),
        judgments_per_item=2 if SECOND_VOTES in advice else history.judgments_per_item,
        seed=question.seed,
        strategy=ADVICE,
        measure=question.measure,
        options={"question": asdict(question), "advice": advice},
        # Second votes are advised only for whole documents.
        **({} if SECOND_VOTES in advice else usual_chunking(member.project)),
    )


def consequences_of(project: Project, choice: PoolChoice) -> Consequences:
    plan = plan_pool(project, choice)
    preview = preview_of(project, plan)
    work = plan.items.filter(pl.col("asks") > pl.col("target"))
    in_hand = plan.pairs - work.select("topic", "doc").n_unique()
    pace = "as measured here" if preview.pace_is_measured else "which is assumed"
    return Consequences.of(
        [
            f"A new pool queues {count_of(preview.judgments, 'judgment')}, for "
            f"{count_of(work.height, 'item')} in {count_of(work['topic'].n_unique(), 'topic')}.",
            f"That is about {preview.hours:,.1f} hours at {preview.seconds_per_judgment:,.0f} "
            f"seconds a judgment, {pace}.",
            about_usual_chunks(choice),
            preview.items_without_text
            and f"Waiting until their document's text is uploaded: "
            f"{count_of(preview.items_without_text, 'item')}.",
            *preview.warnings,
        ],
        [
            in_hand and f"Graded or queued since the release: {count_of(in_hand, 'advised pair')}.",
            f"{choice.options['question']['release']} and its report do not change. Make a new "
            "release once these are judged.",
        ],
    )


def _present(project: Project, ids: set[str]) -> list[str] | None:
    """The project's topics that these stand for, or None if that is all of them."""
    renamed, known = other_ids(project), topic_ids(project).keys()
    topics = {renamed.get(each, each) for each in ids}
    return None if topics >= known else sorted(topics & known)
