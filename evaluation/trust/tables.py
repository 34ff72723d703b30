"""A trust report's numbers, as files."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from evaluation.scope import Scope
from evaluation.trust.origins import History
from evaluation.trust.reports import Question, runs_in_sight
from judging.release_downloads import note_taken
from projects.web.downloads import csv_download
from qrelsmith.trust.completeness import TopicYield
from qrelsmith.trust.findings import RunCoverage
from qrelsmith.trust.teams import TeamShare, unique_relevant

OF_FIGURES = {"runs": "Runs", "teams": "Teams", "topics": "Topics"}
OF_PAIRS = {"unique": "Found by one team", "advice": "Advised pairs"}
"""A report does not hold these, since they can be as long as the qrels."""
_WITHOUT_TEAM = ("value_without", "change", "place_without", "places_lost")
_DRAWN = ("over_topics", "over_assessors")


def run_rows(report: dict[str, Any]) -> list[dict[str, Any]]:
    """All that the report says of each run. What is not known is None."""
    left_out = {each["run"]: each for each in (report["leave_one_team_out"] or {}).get("runs", [])}
    return [
        run
        | {name: left_out.get(run["run"], {}).get(name) for name in _WITHOUT_TEAM}
        | {
            f"{end}_place_{drawn}": report[drawn] and report[drawn]["places"][run["run"]][at]
            for drawn in _DRAWN
            for at, end in enumerate(("best", "worst"))
        }
        for run in report["runs"]
    ]


def figures_file(scope: Scope, report: dict[str, Any], kind: str) -> HttpResponse:
    rows, shape = {
        "runs": (run_rows(report), RunCoverage),
        "teams": ((report["leave_one_team_out"] or {}).get("teams", []), TeamShare),
        "topics": (report["topics"], TopicYield),
    }[kind]
    header = list(rows[0]) if rows else [each.name for each in fields(shape)]
    return _file(scope, kind, header, (list(row.values()) for row in rows))


def pairs_file(scope: Scope, question: Question, kind: str) -> HttpResponse:
    has_every_run = scope.member.sees_all_runs
    if kind == "unique" and not has_every_run:
        raise PermissionDenied("This takes every team's runs, and teams do not see each other's.")
    study = question.study(History(scope.release), runs_in_sight(scope))
    if kind == "unique":
        found = unique_relevant(study)
        note_taken(scope.member, scope.release, "trust")
        return _file(scope, kind, found.columns, found.iter_rows())
    wanted = question.pairs(study, has_every_run=has_every_run)
    rows = ((name, *pair) for name, pairs in wanted.items() for pair in pairs.iter_rows())
    return _file(scope, kind, ["advice", "topic", "doc"], rows)


def _file(
    scope: Scope, kind: str, header: list[str], rows: Iterable[Sequence[object]]
) -> HttpResponse:
    return csv_download(f"{scope.release.name}-trust-{kind}.csv", header, rows)
