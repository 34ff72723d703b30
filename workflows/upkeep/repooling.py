"""Pooling again as before, with the runs that have come since."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evaluation.pooled import pooled_for
from evaluation.scores import topics_of
from judging.models import Release
from judging.release_samples import SAMPLED
from judging.releases import find_release, stands_apart
from pooling.coverage import expected_topics
from pooling.models import Pool, Run
from pooling.pooled import Pooled
from pooling.pools import find_pool
from pooling.runs import runs_of
from pooling.submissions import OVER_LIMIT
from projects.errors import Conflict
from projects.models import Project
from projects.other_ids import other_ids
from projects.rubrics import current_rubric, require_open
from qrelsmith.trust.study import USUAL_DEPTH
from workflows.pool_choice import PoolChoice, left_out_by_default
from workflows.pool_strategies import is_planned


@dataclass(frozen=True)
class Repool:
    project: Project
    model: Pool | None
    """Whose settings it takes. None for the usual ones."""
    choice: PoolChoice
    came_since: list[Run]
    """Those too that a limit or the choice of teams leaves out. Without a model, all runs."""
    caution: str = ""


def repool_of(
    project: Project, *, id: int | None = None, name: str = "", depth: int | None = None
) -> Repool:
    """From the pool with this number, or else from the release with this name."""
    if id is None:
        found = _from_release(find_release(project, name))
    else:
        found = _from_pool(find_pool(project, id))
    return replace(found, choice=replace(found.choice, depth=depth or found.choice.depth))


def _from_pool(pool: Pool) -> Repool:
    if not is_planned(pool):
        raise Conflict(f"Pool {pool.number} was not planned from runs, so it cannot be repeated.")
    return _repool(pool.project, pool, _choice_of(pool), [pool])


def _from_release(release: Release) -> Repool:
    """With the runs of all its pools, and the settings of the last that has every topic."""
    project = release.project
    behind = project.pools.filter(number__in=list(pooled_for(release).runs)).order_by("number")
    if pools := [pool for pool in behind if is_planned(pool)]:
        model = max(pools, key=lambda pool: (_choice_of(pool).topics is None, pool.number))
        return _repool(project, model, _choice_of(model), pools)
    usual = PoolChoice(depth=USUAL_DEPTH, topics=topics_of(release).ids, seed=0)
    found = _repool(project, None, usual, [])
    if stands_apart(release):
        caution = f"Later releases do not extend {release.name}, so its grades are not reused."
        return replace(found, caution=caution)
    return found


def _choice_of(pool: Pool) -> PoolChoice:
    return PoolChoice(**pool.choice)


def _repool(
    project: Project, model: Pool | None, choice: PoolChoice, pools: Sequence[Pool]
) -> Repool:
    """Runs, teams and topics may have been renamed or removed in the meantime."""
    require_open(current_rubric(project).rubric)
    runs, pooled = list(runs_of(project)), Pooled({str(each.number): each.runs for each in pools})
    kept = [run for run in runs if pooled.pools_with(run)]
    since = [run for run in runs if run not in kept and (not model or run.created > model.created)]
    # Late runs are the very ones that this is for.
    reasons = left_out_by_default(project, runs)
    taken = kept + [run for run in since if reasons.get(run.name) != OVER_LIMIT]
    teams = choice.teams and sorted(
        {run.team_name for run in runs if run in kept or run.team_name in choice.teams}
    )
    repeated = replace(
        choice,
        runs=[run.name for run in taken],
        teams=teams,
        topics=choice.topics and _still_there(project, choice.topics),
        releases=[each.name for each in project.releases.filter(name__in=choice.releases)],
        topic_count=None,  # They were drawn, and are now its `topics`.
        seed=_seed_after(project, choice),
        rejudge=False,
        renew_stale=True,
    )
    return Repool(project, model, repeated, since)


def _seed_after(project: Project, choice: PoolChoice) -> int:
    """A draw's chances hold only if its random numbers had no part in what is graded already."""
    return choice.seed + (project.pools.count() if choice.strategy == SAMPLED else 0)


def _still_there(project: Project, topics: list[str]) -> list[str]:
    present = other_ids(project)
    found = {present.get(topic, topic) for topic in topics}.intersection(expected_topics(project))
    if not found:
        raise Conflict("The project has none of its topics, so there is nothing to pool again.")
    return sorted(found)
