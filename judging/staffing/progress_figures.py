"""What the progress page shows, as plain values that can be kept."""

from datetime import datetime
from itertools import accumulate
from typing import Any

from judging.models.staffing import OwnTopicsOnly
from judging.staffing.outlook import Prospect
from judging.staffing.progress import PersonProgress, PoolProgress, Progress
from judging.staffing.topic_progress import progress_of_topics
from projects.access import Permission
from projects.jobs import JobKind
from projects.kept_figures import Figures
from projects.models import Lane, Project

_POINTS, _VOTERS_NAMED = 60, 5


def day_gone_by(now: datetime) -> float:
    return (now.hour + now.minute / 60) / 24


def _work_out(project: Project) -> dict[str, Any]:
    standing = Progress(project)
    topics = progress_of_topics(project, standing.work, list(standing.work.able))
    # Those that are short of people, those that wait for votes, then others with items.
    topics.sort(key=lambda row: (not row["short_items"], not row["votes_left"], row["pk"]))
    is_under_way = any(each.outlook.prospect == Prospect.UNDER_WAY for each in standing.pools)
    return {
        "short_topics": standing.short_topics,
        "pools": list(map(_pool, standing.pools)),
        "people": list(map(_person, standing.people)),
        "topics": [
            # One more, to tell that there are others.
            {**row, "votes_by": list(row["votes_by"].items())[: _VOTERS_NAMED + 1]}
            for row in topics
            if row["items"]
        ],
        "daily": standing.daily,
        "burn_down": _burn_down(standing) if is_under_way else None,
    }


def _basis(project: Project) -> list[Any]:
    """What an owner changes after looking at the page, and then expects to see."""
    rows = (
        project.pools.values_list("pk", "state", "choice", "batch"),
        project.memberships.values_list("user__username", "role"),
        project.allocations.values_list("user", "topic", "segment"),
        OwnTopicsOnly.objects.filter(project=project).values_list("user"),
        project.assessors.filter(set_aside=True).values_list("pk"),
    )
    return [list(each.order_by("pk")) for each in rows]


PROGRESS = Figures(
    JobKind("judging.work_out_progress", "Work out the progress", Permission.OVERSEE, Lane.FIGURES),
    _work_out,
    _basis,
)


def _pool(each: PoolProgress) -> dict[str, Any]:
    dates = {name: getattr(each.outlook, name) for name in ("earliest", "expected", "latest")}
    same = ("items", "settled", "disputed", "waits_for", "held_back")
    return {
        "pk": each.pool.pk,
        "prospect": each.outlook.prospect,
        "votes_left": each.outlook.votes_left,
        "dates": {name: day and day.isoformat() for name, day in dates.items()},
        **{name: getattr(each, name) for name in same},
    }


def _person(each: PersonProgress) -> dict[str, Any]:
    activity = each.activity
    return {
        **{name: getattr(each, name) for name in ("username", "presence", "left", "only_they")},
        **{name: getattr(activity, name) for name in ("done", "pace", "daily")},
        "last_active": activity.last_active and activity.last_active.isoformat(),
    }


def _burn_down(standing: Progress) -> dict[str, Any]:
    """Two lines from now, each as days and votes left."""
    left = sum(lot.ready * lot.items for lot in standing.work.lots)
    earlier = [standing.votes_today, *reversed(standing.daily)]
    past = [0.0, *(-day_gone_by(standing.now) - back for back in range(len(earlier)))]
    turns = sorted(standing.forecaster.played.turns)
    falling = (left - given for given in accumulate(votes for _, votes in turns))
    ahead = [(0.0, left), *zip((end for end, _ in turns), falling, strict=True)]
    ahead = [*ahead[:: max(1, len(ahead) // _POINTS)], ahead[-1]]
    return {
        "so_far": [past, list(accumulate(earlier, initial=left))],
        "ahead": [[x for x, _ in ahead], [y for _, y in ahead]],
    }
