"""Pinning what a schedule's checks are compared with."""

from uuid import UUID

from django.db.models import F

from monitoring.models.schedules import Schedule
from monitoring.schedules import rankings
from monitoring.schedules.golden import golden_for
from monitoring.schedules.rankings import Lists
from monitoring.schedules.recording import depth_for, name_of
from monitoring.schedules.retention import RANKINGS_KEPT, drop_unused_rankings
from monitoring.schedules.schedules import record_on
from monitoring.slos.objectives import coverage_rule
from pooling.runs import ranking_if_kept, visible_runs
from projects.access import Member
from projects.consequences import Consequences
from projects.errors import Conflict, Refusal
from projects.topic_turns import beside_judging
from qrelsmith.errors import quoted
from qrelsmith.wording import count_of


def consequences_of_pinning(
    by: Member, schedule: Schedule, *, check: UUID | None = None, run: str = ""
) -> Consequences:
    name, lists = _candidate(by, schedule, check, run)
    golden, (k, _) = golden_for(schedule), coverage_rule(by.project)

    def recall_of(lists: Lists) -> str:
        values = golden.score(lists, k)["recall"].values()
        mean = sum(values) / max(len(values), 1)
        return f"Recall@{k} {mean:.3f} over {count_of(len(values), 'topic')}"

    lacking = len(golden.topics) - len(lists)
    return Consequences.of(
        [
            f"Later checks are compared with {name}: {recall_of(lists)}.",
            schedule.baseline
            and f"It replaces {schedule.baseline_name}: "
            f"{recall_of(golden.lists_of(schedule.baseline))}.",
            lacking and f"It lacks {count_of(lacking, 'topic')}, which cannot be compared.",
        ],
        ["The figures of earlier checks, and so the error budget that they have spent."],
    )


def pin_baseline(
    by: Member, schedule: Schedule, *, check: UUID | None = None, run: str = ""
) -> None:
    name, lists = _candidate(by, schedule, check, run)
    ranking, row = rankings.packed(by.project, lists), Schedule.objects.filter(pk=schedule.pk)
    with beside_judging():
        kept = rankings.stored(ranking)
        row.exclude(baseline=kept).update(baseline=kept, baseline_number=F("baseline_number") + 1)
        row.update(baseline_name=name)
        drop_unused_rankings(by.project)
        record_on(schedule, by, "baseline pinned")


def _candidate(by: Member, schedule: Schedule, id: UUID | None, run: str) -> tuple[str, Lists]:
    if bool(id) == bool(run):
        raise Refusal("Give either a check or a run.")
    name, lists = _of_check(schedule, id) if id else _of_run(by, schedule, run)
    golden = golden_for(schedule)
    own = golden.own(lists)
    if not any(golden.score(own, coverage_rule(by.project)[0])["recall"].values()):
        raise Conflict("It finds nothing relevant, so every later check would pass.")
    return name, own


def _of_check(schedule: Schedule, id: UUID) -> tuple[str, Lists]:
    if (check := schedule.checks.filter(public_id=id).first()) is None:
        raise Refusal("The schedule has no such check.", field="check")
    if check.ranking is None:
        why = f"It has no results. Only those of the latest {RANKINGS_KEPT} checks are kept."
        raise Conflict(why, field="check")
    return name_of(check), rankings.unpacked(check.ranking)


def _of_run(by: Member, schedule: Schedule, name: str) -> tuple[str, Lists]:
    run, depth = visible_runs(by).filter(name=name).first(), depth_for(schedule)
    if run is None or (ranking := ranking_if_kept(run, depth=depth)) is None:
        raise Refusal(f"There is no run named {quoted(name)}.", field="run")
    return f"the run {run.name}", rankings.lists_in(ranking, depth)
