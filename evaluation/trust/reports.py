"""Working out a release's trust report for the runs and topics in a member's sight."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np
import polars as pl

from evaluation.scope import Scope
from evaluation.trust.origins import History
from judging.models import Release
from judging.release_samples import sampled_qrels_of
from judging.releases import qrels_of, without_model_labels
from judging.staffing.pace import ASSUMED_SECONDS, typical_seconds
from pooling.models import Run
from pooling.runs import ranking_if_kept, runs_of, visible_runs
from projects.access import Permission
from projects.errors import Refusal
from projects.jobs import JobKind
from projects.kept_figures import Figures, Shown
from projects.models import Job, Lane, Project
from qrelsmith.measures import parse_measure
from qrelsmith.measures.judged import JUDGED
from qrelsmith.trust.completeness import yields_of
from qrelsmith.trust.report import report_of
from qrelsmith.trust.study import Entrant, Study
from qrelsmith.trust.wanted import SECOND_VOTES, wanted_pairs

QUICK_UP_TO = 50_000
"""Results of the runs, plus the release's lines for each run. Beyond it, a job does the work."""
_SHAPE = 2  # Of a report. Raising it drops those that are kept.
_Found = TypeVar("_Found")


@dataclass(frozen=True)
class Question:
    """Plain JSON. A pool that follows the advice records it, so it must give no grade away."""

    release: str
    measure: str
    without: list[str] = field(default_factory=list)
    """The release's topics that are sealed, or not chosen."""
    without_relevant: str = "zero"
    depth: int | None = None
    all_pooled: bool = False
    seed: int = 0

    @classmethod
    def of(cls, scope: Scope, asked: dict[str, Any]) -> "Question":
        measure = parse_measure(asked["measure"])
        if not scope.counted(measure).any():
            raise Refusal(f"No topic has a grade of {measure.relevance_level} or higher.")
        without = [scope.ids[row] for row in np.flatnonzero(~scope.chosen)]
        options = (asked[name] for name in ("without_relevant", "depth", "all_pooled", "seed"))
        return cls(scope.release.name, measure.name, without, *options)

    def release_in(self, project: Project) -> Release:
        if release := project.releases.filter(name=self.release).first():
            return release
        raise Refusal(f"The release {self.release} is gone.")

    def study(self, history: History, runs: Sequence[Run]) -> Study:
        measure, qrels = parse_measure(self.measure), qrels_of(history.release)
        best = qrels.group_by("topic").agg(pl.col("grade").max())
        chosen = best.filter(~pl.col("topic").is_in(self.without))
        if self.without_relevant == "omit":
            chosen = chosen.filter(pl.col("grade") >= measure.relevance_level)
        # As on the leaderboard.
        if history.release.is_sampled and measure.definition.is_estimate:
            qrels = sampled_qrels_of(history.release)
        elif measure.definition is JUDGED:
            qrels = without_model_labels(history.release)
        return Study(
            qrels.join(chosen, on="topic", how="semi"),
            _entrants(runs),
            measure,
            history.origin(runs, best["topic"].to_list(), chosen["topic"].to_list()),
            depth=self.depth,
            all_pooled=self.all_pooled,
        )

    def pairs(self, study: Study, *, has_every_run: bool = True) -> dict[str, pl.DataFrame]:
        return wanted_pairs(study, yields_of(study, by_rank=has_every_run), self.seed)


def work_out(
    project: Project, *, question: dict[str, Any], runs: list[list[str]], has_every_run: bool
) -> dict[str, Any]:
    asked = Question(**question)
    history = History(asked.release_in(project))
    found = _still_there(project, runs)
    study = asked.study(history, found)
    report = asdict(report_of(study, seed=asked.seed, has_every_run=has_every_run))
    return report | {
        "limits": list(history.limits(study, found, has_every_run=has_every_run)),
        "judgments_per_item": history.judgments_per_item,
    }


REPORTS = Figures(
    # Not SEE_RESULTS: the seal hides those jobs even from whoever asked for them.
    JobKind(
        "evaluation.work_out_trust", "Work out a trust report", Permission.SEE_RUNS, Lane.FIGURES
    ),
    work_out,
    lambda project, question, runs, **_: [
        _SHAPE,
        len(_still_there(project, runs)),  # One that the job missed may come back.
        *project.releases.filter(name=question["release"]).values_list("provenance", flat=True),
    ],
    always_kept=True,
    never_age=True,
)


def runs_in_sight(scope: Scope) -> list[Run]:
    return list(visible_runs(scope.member).defer("latency"))


def report_for(scope: Scope, question: Question, *, renew: bool = True) -> Shown:
    return _report(scope, question, partial(REPORTS.shown, scope.member.project, renew=renew))


def report_or_job(scope: Scope, question: Question) -> Shown | Job:
    return _report(scope, question, partial(REPORTS.kept_or_requested, scope.member))


def _report(scope: Scope, question: Question, large: Callable[..., _Found]) -> Shown | _Found:
    """The runs are among the arguments, so a kept report is for exactly those of this moment."""
    project, runs = scope.member.project, runs_in_sight(scope)
    arguments: dict[str, Any] = {
        "question": asdict(question),
        "runs": [_identity(run) for run in runs],
        "has_every_run": scope.member.sees_all_runs,
    }
    size = sum(run.results for run in runs) + scope.release.counts["lines"] * (len(runs) + 1)
    found = Shown(work_out(project, **arguments)) if size <= QUICK_UP_TO else large(**arguments)
    if isinstance(found, Shown) and found.content:
        return found._replace(content=_with_costs(project, found.content))
    return found


def _with_costs(project: Project, report: dict[str, Any]) -> dict[str, Any]:
    """The pace changes as people judge, so it is not kept."""
    measured, each = typical_seconds(project), report["judgments_per_item"]
    seconds = measured or ASSUMED_SECONDS

    def cost(judgments: int) -> dict[str, float]:
        return {"judgments": judgments, "hours": judgments * seconds / 3600}

    return report | {
        "advice": [
            piece | cost(piece["pairs"] * (1 if piece["name"] == SECOND_VOTES else each))
            for piece in report["advice"]
        ],
        "advised": {"pairs": report["advised_pairs"], **cost(report["advised_pairs"] * each)},
        "seconds_per_judgment": seconds,
        "pace_is_measured": measured is not None,
    }


def _identity(run: Run) -> list[str]:
    """Not its row's id, which moving a project changes."""
    return [run.name, run.team_name, run.digest]


def _still_there(project: Project, identities: list[list[str]]) -> list[Run]:
    named = set(map(tuple, identities))
    return [run for run in runs_of(project).defer("latency") if tuple(_identity(run)) in named]


def _entrants(runs: Sequence[Run]) -> Iterator[Entrant]:
    for run in runs:
        if (ranking := ranking_if_kept(run)) is not None:
            yield Entrant(run.name, run.team_name, ranking)
