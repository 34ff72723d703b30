"""All the figures of a trust report."""

from dataclasses import dataclass

from qrelsmith.measures import Measure
from qrelsmith.measures.bpref import BPREF
from qrelsmith.measures.inferred_ap import INFERRED_AP
from qrelsmith.trust.completeness import TopicYield, yields_of
from qrelsmith.trust.orders import places_by
from qrelsmith.trust.stability import OverAssessors, OverTopics, over_assessors, over_topics
from qrelsmith.trust.study import WELL_JUDGED, Study
from qrelsmith.trust.teams import LeaveOneTeamOut, leave_one_team_out


@dataclass(frozen=True)
class RunCoverage:
    run: str
    team: str
    value: float
    place: int
    pooled: bool
    results: int
    """Down to the depth at which holes are counted."""
    holes: int
    judged: float


@dataclass(frozen=True)
class Findings:
    measure: str
    relevance_level: int
    seed: int
    depth: int
    hole_depth: int
    holes_score_nothing: bool
    """Otherwise the measure passes over them, or infers their grades."""
    pools_are_recorded: bool
    has_every_run: bool
    judged_twice: int
    model_labels: int
    runs: list[RunCoverage]
    topics: list[TopicYield]
    leave_one_team_out: LeaveOneTeamOut | None
    over_topics: OverTopics | None
    over_assessors: OverAssessors | None

    @property
    def poorly_judged(self) -> list[RunCoverage]:
        """Worst first."""
        poor = [run for run in self.runs if run.judged < WELL_JUDGED]
        return sorted(poor, key=lambda run: run.judged)

    @property
    def unfinished(self) -> list[TopicYield]:
        return [topic for topic in self.topics if topic.is_unfinished]


def findings_of(study: Study, *, seed: int, has_every_run: bool) -> Findings:
    """Without `has_every_run`, what only one team found and where a pool ends cannot be known."""
    return Findings(
        measure=study.measure.name,
        relevance_level=study.measure.relevance_level,
        seed=seed,
        depth=study.depth,
        hole_depth=study.hole_depth,
        holes_score_nothing=_counts_holes_as_not_relevant(study.measure),
        pools_are_recorded=study.origin.is_recorded,
        has_every_run=has_every_run,
        judged_twice=int((study.votes_by_line > 1).sum()),
        model_labels=study.model_labels,
        runs=_coverage(study),
        topics=yields_of(study, by_rank=has_every_run),
        leave_one_team_out=leave_one_team_out(study) if has_every_run else None,
        over_topics=over_topics(study, seed),
        over_assessors=over_assessors(study, seed),
    )


def _counts_holes_as_not_relevant(measure: Measure) -> bool:
    is_inferred = measure.definition.is_estimate or measure.definition is INFERRED_AP
    return not (is_inferred or measure.definition is BPREF or measure.conventions["judged_only"])


def _coverage(study: Study) -> list[RunCoverage]:
    places, found = places_by(study.measure, study.values), []
    for row, run in enumerate(study.runs):
        judged, results = study.judged_in_top(run, study.hole_depth)
        standing = (float(study.values[row]), int(places[row]), bool(study.reach[row].any()))
        found.append(
            RunCoverage(run.name, run.team, *standing, results, results - judged, judged / results)
        )
    return sorted(found, key=lambda each: (each.place, each.run))
