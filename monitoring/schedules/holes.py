"""The unjudged documents that live systems show for the golden topics."""

import polars as pl
from django.db.models import OuterRef, Subquery

from judging.releases import require_extended
from monitoring.models.schedules import Check
from monitoring.schedules.golden import Golden, golden_for
from monitoring.schedules.rankings import as_frame
from projects import audit, jobs
from projects.access import Member
from projects.errors import Conflict
from projects.models import Project
from projects.topic_turns import beside_judging

HOLES_WANTED = "monitoring.holes_wanted"


@beside_judging()
def request_holes(project: Project, by: Member | None) -> None:
    """`by` is None for a runbook's first step."""
    audit.record(project, by.user if by else None, "live holes asked for")
    jobs.announce(project, HOLES_WANTED)


def holes_of(project: Project) -> pl.DataFrame:
    """Topic and doc, from the top k of each schedule's latest check. Stale topics come first."""
    parts, why = [], Conflict("No schedule has a check with results yet.")
    goldens: dict[tuple[int | None, int], Golden] = {}
    for check in _latest_with_results(project):
        scored_by = check.schedule.release_id, check.schedule.level
        try:
            if (golden := goldens.get(scored_by)) is None:
                golden = golden_for(check.schedule)
                require_extended(golden.release)
                goldens[scored_by] = golden
        except Conflict as conflict:
            why = conflict
            continue
        stale = [fall["topic"] for fall in check.fallen if fall["stale"]]
        top = as_frame(golden.lists_of(check.ranking), check.k)
        holes = top.join(golden.qrels.filter(pl.col("grade") >= 0), on=["topic", "doc"], how="anti")
        parts.append(holes.with_columns(can_wait=~pl.col("topic").is_in(stale)))
    if not parts:
        raise why
    ordered = pl.concat(parts).sort("can_wait", "rank", "topic", "doc")
    return ordered.select("topic", "doc").unique(maintain_order=True)


def _latest_with_results(project: Project) -> list[Check]:
    own = Check.objects.filter(schedule=OuterRef("pk")).exclude(ranking=None).order_by("-at", "-pk")
    latest = project.schedules.filter(paused=False).values(last=Subquery(own.values("pk")[:1]))
    checks = Check.objects.filter(pk__in=latest).order_by("schedule")
    return list(checks.select_related("ranking", "schedule__project", "schedule__release"))
