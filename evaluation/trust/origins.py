"""How a release came about, as its files tell it, and what that keeps a report from knowing."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from evaluation.pooled import pooled_for
from judging.models import LabelSource, Release
from judging.models.releases import FILLED
from judging.provenance import UPLOADED
from judging.release_wordings import wordings_in
from pooling.models import Run
from qrelsmith.selection.candidates import PAIR
from qrelsmith.trust.study import USUAL_DEPTH, Origin, Pooling, Study
from qrelsmith.trust.wanted import HOLES
from qrelsmith.wording import count_of

ADVICE = "advice"
"""The strategy of a pool that follows a report's advice."""
_PAIR_TYPES = dict.fromkeys(PAIR, pl.String)
_VOTE = pl.Struct({"assessor": pl.String, "grade": pl.Int64})
_LINE = pl.Schema(dict.fromkeys([*PAIR, "basis"], pl.String)) | pl.Schema({"votes": pl.List(_VOTE)})
_SAMPLED = (
    "Part of this release is a random sample, so it has holes by design. Only xinfAP and infNDCG "
    "weigh the sample. The report's draws leave out the error of sampling, and its shares of "
    "relevant documents are not weighted."
)
_ADAPTIVE = (
    "An adaptive pool picked the items that best separate the runs it knew. The report cannot "
    "replay what it would have picked without a team, so a new run may lose more than leaving a "
    "team out suggests. Its holes are by design, and what it judged says little about the rest."
)


class History:
    def __init__(self, release: Release) -> None:
        self.release, self._pooled = release, pooled_for(release)
        with release.manifest.open("rb") as stored:
            self._manifest = json.load(stored.file)
        self.pools: list[dict[str, Any]] = [
            pool
            for pool in self._manifest.get("pools", [])
            if pool["id"] in self._pooled.runs
            and (pool.get("strategy") != ADVICE or HOLES in pool["options"]["advice"])
        ]
        """Those that took from the top of runs, and were not cancelled."""

    @property
    def judgments_per_item(self) -> int:
        """The least that any of its pools asked for, which further judging should match."""
        return min((pool["judgments_per_item"] for pool in self.pools), default=1)

    def origin(self, runs: Sequence[Run], graded: list[str], topics: list[str]) -> Origin:
        """For `topics`, of all those that the release has `graded`."""
        lines, pools_of = (
            self._provenance(topics),
            {run: self._pooled.pools_with(run) for run in runs},
        )
        pools = [
            Pooling(
                {run.name for run in runs if pool["id"] in pools_of[run]},
                pool["depth"] if _is_whole(pool) else min(pool["depth"], USUAL_DEPTH),
                self._under_any_id(pool["topics"]),
            )
            for pool in self.pools
        ]
        single = [each for each in self._manifest.get("exclusions", []) if each["doc"]]
        votes = lines.filter(pl.col("votes").list.len() > 0).explode("votes").unnest("votes")
        return Origin(
            pools=pools,
            is_recorded=bool(pools) and not (lines["basis"] == UPLOADED).any(),
            votes=votes.drop("basis"),
            excluded=pl.DataFrame(single, schema=_PAIR_TYPES),
            by_model=lines.filter(pl.col("basis") == FILLED).select(PAIR),
            wordings=wordings_in(self.release, graded).topics,
        )

    def limits(self, study: Study, runs: Sequence[Run], *, has_every_run: bool) -> Iterator[str]:
        """What the report cannot tell of this release."""
        if not has_every_run:
            yield "Teams do not see each other's runs, so this covers only the runs that you see."
        elif not study.origin.is_recorded:
            yield (
                "It is not recorded which runs all of these grades were made from. Unless you say "
                "otherwise under Options, a run counts as pooled if its top results are 99% "
                f"judged, and the depth is taken to be {study.assumed_depth:,}."
            )
        if has_every_run and (gone := self._gone(runs)):
            yield (
                f"Removed or replaced since: {count_of(gone, 'pooled run')}. What they found "
                "counts for no team, so more documents look like one team's alone."
            )
        strategies = {pool.get("strategy") for pool in self.pools if not _is_whole(pool)}
        if self.release.is_sampled:
            yield _SAMPLED
        if "adaptive" in strategies:
            yield _ADAPTIVE
        if strategies:
            yield (
                "Not every pool took all results down to a depth. For such a pool, a team counts "
                f"as having found what its runs have in their top {USUAL_DEPTH} at most."
            )
        yield from self._limits_of_grades(study)

    def _limits_of_grades(self, study: Study) -> Iterator[str]:
        if study.model_labels:
            yield (
                "A model's labels fill holes in this release. They count in the scores, but not as "
                "judged. The report cannot tell whether the model favours some runs, nor how "
                "another model would rank them."
            )
        elif self.release.sources != [LabelSource.PEOPLE] and not self.release.is_filled:
            yield "Not all of these labels are people's. The report cannot tell if they are right."
        if self.release.provisional and self._manifest.get("extends"):
            yield (
                "An uploaded grade stands while its item is open or disputed, and the release then "
                "holds none of its votes. So assessors may differ more than it seems here."
            )
        if self.release.counts.get("chunks"):
            yield "A grade that was rolled up from chunks is not tried with other assessors."
        if (study.measure.cutoff or 2**31) > study.hole_depth:
            yield (
                f"{study.measure.name} looks deeper than rank {study.hole_depth:,}, and holes are "
                "counted only that far."
            )

    def _provenance(self, topics: list[str]) -> pl.DataFrame:
        with self.release.provenance.open("rb") as stored:
            lines = pl.read_ndjson(stored.read(), schema=_LINE)
        return lines.filter(pl.col("topic").is_in(topics))

    def _under_any_id(self, ids: list[str] | None) -> list[str] | None:
        """A pool names its topics as they were called then."""
        if ids is None:
            return None
        named, topics = set(ids), self._manifest["topics"]
        return ids + [each["id"] for each in topics if named & set(each.get("earlier_ids", ()))]

    def _gone(self, runs: Sequence[Run]) -> int:
        ids, digests = {run.pk for run in runs}, {run.digest for run in runs}
        pooled = (each for listed in self._pooled.runs.values() for each in listed)
        return len({e["id"] for e in pooled if e["id"] not in ids and e["digest"] not in digests})


def _is_whole(pool: dict[str, Any]) -> bool:
    """Releases from before there were budgets have neither key."""
    return pool.get("strategy", "depth") in ("depth", ADVICE) and pool.get("budget") is None
