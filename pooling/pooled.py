"""Which runs went into a pool."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pooling.models import Pool, PoolState, Run
from projects.models import Project


@dataclass(frozen=True)
class Pooled:
    """The runs of each pool that has any and is not cancelled, by the pool's number."""

    runs: Mapping[str, Sequence[Mapping[str, Any]]]

    @classmethod
    def among(cls, pools: Iterable[Mapping[str, Any]]) -> "Pooled":
        """From pools as a manifest lists them."""
        live = (pool for pool in pools if pool["state"] != PoolState.CANCELLED)
        return cls({str(pool["id"]): pool["runs"] for pool in live if pool["runs"]})

    def pools_with(self, run: Run) -> list[str]:
        """A ranking that its team withdrew and sent again is a new row, and was pooled too."""
        same = (run.digest, run.team_name)
        return [
            number
            for number, runs in self.runs.items()
            if any(each["id"] == run.pk or (each["digest"], each["team"]) == same for each in runs)
        ]

    def of(self, run: Run) -> bool | None:
        """None where no run was pooled: to say so of each would tell nothing."""
        return bool(self.pools_with(run)) if self.runs else None


def run_ids_by_pool(project: int) -> dict[str, list[int]]:
    """The rows of the runs that a manifest lists under each pool, in the same order.

    Its own ids are those of the installation that wrote it, which the project may have left.
    """
    pools = Pool.objects.filter(project=project).values_list("number", "runs")
    return {str(number): [run["id"] for run in runs] for number, runs in pools}


def pooled_in(project: Project) -> Pooled:
    pools = project.pools.order_by("number").values_list("number", "state", "runs")
    return Pooled.among(
        {"id": number, "state": state, "runs": runs} for number, state, runs in pools
    )
