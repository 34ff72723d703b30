"""Leave one team out: how a team's runs would have scored, had they not been pooled.

Zobel (1998) left out single runs. Buckley and others (2007) leave out a whole team, since its
runs cover for each other.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from qrelsmith.measures.lists import Integers
from qrelsmith.trust.orders import places_by, tau_to
from qrelsmith.trust.rescoring import ABSENT
from qrelsmith.trust.study import Study

_NOBODY, _SEVERAL = -1, -2


@dataclass(frozen=True)
class LeftOut:
    """A run, under the qrels without what only its team found."""

    run: str
    team: str
    value: float
    value_without: float
    change: float
    place: int
    place_without: int
    places_lost: int


@dataclass(frozen=True)
class TeamShare:
    team: str
    runs: int
    unique_judged: int
    unique_relevant: int
    kendall_tau: float | None
    """Of all runs, between the whole qrels and those without this team."""


@dataclass(frozen=True)
class LeaveOneTeamOut:
    kendall_tau: float | None
    """With each run at its score without its own team."""
    relevant: int
    unique_relevant: int
    relevant_found_by_none: int
    teams: list[TeamShare]
    runs: list[LeftOut]


def pooled_teams(study: Study) -> list[str]:
    return sorted({run.team for run in study.pooled_runs})


def leave_one_team_out(study: Study) -> LeaveOneTeamOut | None:
    """None with fewer than two teams, where nothing would be left."""
    teams = pooled_teams(study)
    if len(teams) < 2:
        return None
    finder, values = _finders(study, teams), study.values
    places, own_left_out = places_by(study.measure, values), values.copy()
    shares, runs = [], []
    for number, team in enumerate(teams):
        alone = finder == number
        after = study.values_under(np.where(alone, ABSENT, study.grades)) if alone.any() else values
        moved = places_by(study.measure, after)
        own = [n for n, run in enumerate(study.runs) if run.team == team and study.reach[n].any()]
        own_left_out[own] = after[own]
        runs += [
            LeftOut(
                study.runs[n].name,
                team,
                *(float(values[n]), float(after[n]), float(after[n] - values[n])),
                *(int(places[n]), int(moved[n]), int(moved[n] - places[n])),
            )
            for n in own
        ]
        judged, relevant = int(study.is_judged[alone].sum()), int(study.is_relevant[alone].sum())
        shares.append(TeamShare(team, len(own), judged, relevant, tau_to(values, after)))
    return LeaveOneTeamOut(
        kendall_tau=tau_to(values, own_left_out),
        relevant=int(study.is_relevant.sum()),
        unique_relevant=sum(share.unique_relevant for share in shares),
        relevant_found_by_none=int((study.is_relevant & (finder == _NOBODY)).sum()),
        teams=sorted(shares, key=lambda share: -share.unique_relevant),
        runs=sorted(runs, key=lambda each: (each.place, each.run)),
    )


def unique_relevant(study: Study) -> pl.DataFrame:
    """Team, topic, doc and grade of the relevant documents that only one team found."""
    teams = pooled_teams(study)
    finder = _finders(study, teams)
    rows = np.flatnonzero(study.is_relevant & (finder >= 0))
    team = pl.Series("team", teams, pl.String).gather(finder[rows])
    return study.lines[rows].select(team, "topic", "doc", "grade").sort("team", "topic", "doc")


def _finders(study: Study, teams: list[str]) -> Integers:
    """For each line, the number of the one team that brought it into a pool."""
    finder = np.full(len(study.grades), _NOBODY)
    for run, reach in zip(study.runs, study.reach, strict=True):
        listing = run.listing
        lines = listing.line[listing.rank <= reach[study.topic_of_line[listing.line]]]
        if len(lines):
            team = teams.index(run.team)
            finder[lines] = np.where(np.isin(finder[lines], [_NOBODY, team]), team, _SEVERAL)
    return finder
