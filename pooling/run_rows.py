"""Runs as one member sees them listed: each with its priority, and whether it was pooled."""

from collections.abc import Iterable
from dataclasses import dataclass

from pooling.models import Run
from pooling.pooled import pooled_in
from pooling.run_rights import own_runs, why_closed
from pooling.submissions import LATE, OVER_LIMIT, Place, bare_runs, terms_of
from projects.access import Member


@dataclass(frozen=True)
class Row:
    run: Run
    place: Place
    pooled: bool | None
    is_own: bool
    """The member's team's, or the member is an owner."""
    closed: str
    """Why the member can no longer replace, withdraw, rename or prioritise it."""
    hides_team: bool
    """Its place would tell how many runs a private team has."""

    @property
    def may_change(self) -> bool:
        return self.is_own and not self.closed

    @property
    def priority(self) -> int | None:
        return None if self.hides_team else self.place.priority

    @property
    def order(self) -> tuple[str, int, int]:
        person = 0 if self.run.team_id else self.run.submitted_by_id or 0
        return self.run.team_name.casefold(), person, self.priority or 0

    @property
    def late(self) -> bool:
        return self.place.left_out == LATE

    @property
    def over_limit(self) -> bool:
        return self.place.left_out == OVER_LIMIT and not self.hides_team


def rows_of(member: Member, runs: Iterable[Run]) -> list[Row]:
    project, runs = member.project, list(runs)
    terms, pooled = terms_of(project), pooled_in(project)
    # A run that was removed a moment ago still needs a place.
    places = terms.places({*runs, *bare_runs(project)})
    own_keys, rows = set(own_runs(member, terms).values_list("pk", flat=True)), []
    for run in runs:
        own, closed = run.pk in own_keys, why_closed(member, run.team_id, terms)
        hides_team = not (own or member.sees_all_runs)
        rows.append(Row(run, places[run.pk], pooled.of(run), own, closed, hides_team))
    return rows
