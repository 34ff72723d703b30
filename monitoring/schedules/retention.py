"""Clearing away old checks and notes, and the rankings that nothing needs any more."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from monitoring import clock
from monitoring.models.schedules import RETENTION_DAYS, Check, Ranking, Schedule
from monitoring.schedules.requests import CHECK, PUSH
from projects.database import BATCH_SIZE
from projects.models import JobState, Project
from projects.topic_turns import beside_judging

RANKINGS_KEPT = 200
_JOBS_KEPT_FOR = timedelta(days=1)


def clear_history(project: Project, schedules: list[Schedule]) -> None:
    """With nothing to clear it writes nothing."""
    for schedule in schedules:
        old = schedule.checks.filter(at__lt=clock.now() - timedelta(schedule.retention_days))
        while batch := list(old.values_list("pk", flat=True)[:BATCH_SIZE]):
            with beside_judging():
                Check.objects.filter(pk__in=batch).delete()
                drop_unused_rankings(project)
        ranked = schedule.checks.exclude(ranking=None).order_by("-at", "-pk")
        if batch := list(ranked.values_list("pk", flat=True)[RANKINGS_KEPT:][:BATCH_SIZE]):
            with beside_judging():
                Check.objects.filter(pk__in=batch).update(ranking=None)
                drop_unused_rankings(project)
    days = max([RETENTION_DAYS, *(each.retention_days for each in schedules)])
    # One that keeps its file waits for a retry or an answer. Jobs go by the server's own clock.
    ended = project.jobs.filter(state__in=[JobState.DONE, JobState.FAILED], upload=None)
    for rows in (
        project.notes.filter(at__lt=clock.now() - timedelta(days)),
        ended.filter(kind__in=[CHECK.name, PUSH.name], created__lt=timezone.now() - _JOBS_KEPT_FOR),
    ):
        if rows.exists():
            with beside_judging():
                rows.delete()


def drop_unused_rankings(project: Project) -> None:
    """Call it in a transaction."""
    of_a_check = Exists(Check.objects.filter(ranking=OuterRef("pk")))
    is_baseline = Exists(Schedule.objects.filter(baseline=OuterRef("pk")))
    Ranking.objects.filter(~of_a_check, ~is_baseline, project=project).only("pk").delete()
