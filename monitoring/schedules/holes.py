"""The unjudged documents that live systems show for the golden topics."""

import polars as pl

from judging.releases import require_extended
from monitoring.schedules.golden import Golden, golden_for
from monitoring.schedules.history import latest_checks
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
    checks = latest_checks(project.schedules.filter(paused=False), ranking__isnull=False)
    for check in checks.select_related("ranking", "schedule__release"):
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
