"""Pools that go on in batches, and when the next one is due."""

from django.db.models import F, QuerySet

from pooling.models import ItemStatus, Pool, PoolState
from projects import jobs
from projects.errors import Conflict
from projects.models import Project

BATCH_DONE = "pooling.batch_done"


def pools_going_on(project: Project) -> QuerySet[Pool]:
    """Those that will queue more, if need be once they are resumed."""
    live = project.pools.filter(state__in=[PoolState.OPEN, PoolState.PAUSED])
    return live.filter(goes_on=True).order_by("number")


def due_pools(project: Project) -> list[Pool]:
    dealt = pools_going_on(project).filter(state=PoolState.OPEN)
    return [pool for pool in dealt if pool.picked or not waits_for(pool)]


def waits_for(pool: Pool) -> str:
    """What keeps its next batch back: "judgments", "text" or nothing.

    Neither disputes nor the votes that only another pool asks for hold it up.
    """
    if not pool.goes_on:
        return ""
    waiting = pool.entries.filter(item__status=ItemStatus.OPEN, item__votes__lt=F("asks"))
    if waiting.filter(item__unit__isnull=False, item__topic__query__gt="").exists():
        return "judgments"
    # A few may never get their text. With most of them unread, there is nothing to learn from.
    return "text" if 2 * waiting.count() > pool.entries.count() else ""


def more_is_coming(project: Project) -> bool:
    return pools_going_on(project).exists()


def announce_due(project: Project) -> None:
    """Call it in a transaction, after items have been settled or a pool resumed."""
    if due_pools(project):
        jobs.announce(project, BATCH_DONE)


def require_no_more_batches(project: Project) -> None:
    """Between two batches nothing is open, though the judging is not finished."""
    if pool := pools_going_on(project).first():
        raise Conflict(
            f"Pool {pool.number} has more batches to come. Let it finish, stop it on the Pools "
            "page, or make a provisional release."
        )
