"""The terms of a shared task, and where each team and run stands under them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils import timezone

from pooling.instants import spelled
from pooling.models import Run
from pooling.models.submissions import Extension, SubmissionRules
from projects.access import Member, Permission
from projects.members import holders_of
from projects.models import Project, Role, Team
from qrelsmith.wording import count_of

LATE, OVER_LIMIT = "late", "over the limit"


class Entrant(NamedTuple):
    """Whose runs count together: a team's, or those of one person who is in no team."""

    team: int | None
    person: int | None = None

    @classmethod
    def of(cls, team: int | None, person: int | None) -> "Entrant":
        return cls(team) if team else cls(None, person)

    @property
    def runs(self) -> Q:
        return Q(team=self.team) if self.team else Q(team=None, submitted_by=self.person)


class Place(NamedTuple):
    priority: int
    """From 1, among its entrant's runs."""
    among: int
    left_out: str
    """Why a pool would not take it by default, if it would not."""


@dataclass(frozen=True)
class Terms:
    deadline: datetime | None = None
    zone: str = "UTC"
    run_limit: int | None = None
    extensions: Mapping[int, datetime] = field(default_factory=dict)
    owners: frozenset[int] = frozenset()

    @property
    def are_set(self) -> bool:
        return self.deadline is not None or self.run_limit is not None

    def deadline_of(self, team: int | None) -> datetime | None:
        """An extension never shortens a deadline that has since been moved past it."""
        return self.deadline and max(self.deadline, self.extensions.get(team or 0, self.deadline))

    def is_late(self, team: int | None, received: datetime) -> bool:
        deadline = self.deadline_of(team)
        return deadline is not None and received > deadline

    def is_capped(self, entrant: Entrant) -> bool:
        """An owner's runs for no team are the organisers' own, such as baselines."""
        return entrant.team is not None or entrant.person not in self.owners | {None}

    def limit_of(self, entrant: Entrant) -> int | None:
        return self.run_limit if self.is_capped(entrant) else None

    def spelled(self, instant: datetime) -> str:
        return spelled(instant, self.zone)

    def places(self, runs: Iterable[Run]) -> dict[int, Place]:
        """By each run's key. `runs` must hold all the runs of each entrant that it has one of."""
        ordered = sorted(runs, key=lambda run: (run.priority, run.pk))
        totals = Counter(map(entrant_of, ordered))
        seen: Counter[Entrant] = Counter()
        on_time: Counter[Entrant] = Counter()
        places = {}
        for run in ordered:
            entrant, late = entrant_of(run), self.is_late(run.team_id, run.received)
            seen[entrant] += 1
            on_time[entrant] += not late
            limit = self.limit_of(entrant)
            is_over = limit is not None and on_time[entrant] > limit
            why = LATE if late else OVER_LIMIT if is_over else ""
            places[run.pk] = Place(seen[entrant], totals[entrant], why)
        return places


@dataclass(frozen=True)
class Due:
    deadline: datetime
    runs: int
    """Those that came on time. Later ones do not count towards the limit."""
    limit: int | None
    zone: str = "UTC"

    @property
    def when(self) -> str:
        return spelled(self.deadline, self.zone)

    @property
    def has_passed(self) -> bool:
        return now() > self.deadline


@dataclass(frozen=True)
class Standing:
    """Where one member's team stands."""

    team: Team | None
    deadline: datetime | None
    is_extended: bool
    runs: int
    limit: int | None
    zone: str

    @property
    def runs_left(self) -> int | None:
        return None if self.limit is None else max(self.limit - self.runs, 0)

    @property
    def due(self) -> Due | None:
        return Due(self.deadline, self.runs, self.limit, self.zone) if self.deadline else None


def now() -> datetime:
    """To the second, as deadlines and receipts are shown: 23:59:59.5 is not after 23:59:59."""
    return timezone.now().replace(microsecond=0)


def terms_of(project: Project) -> Terms:
    owners = frozenset(holders_of(project, Role.OWNER))
    rules = SubmissionRules.objects.filter(project=project).first()
    if rules is None:
        return Terms(owners=owners)
    extensions = Extension.objects.filter(team__project=project).values_list("team", "until")
    return Terms(rules.deadline, rules.zone, rules.run_limit, dict(extensions), owners)


def entrant_of(run: Run) -> Entrant:
    return Entrant.of(run.team_id, run.submitted_by_id)


def entrant_for(member: Member) -> Entrant:
    return Entrant.of(member.team.pk if member.team else None, member.user.pk)


def bare_runs(project: Project) -> list[Run]:
    """All of them, with no more than `Terms.places` reads."""
    return list(project.runs.only("project", "team", "submitted_by", "priority", "received"))


def shifts(before: Mapping[int, Place], after: Mapping[int, Place]) -> list[str]:
    """What a change does to the runs that pools take by default, as sentences."""
    now_are = Counter(
        place.left_out for key, place in after.items() if place.left_out != before[key].left_out
    )
    fates = {
        LATE: "as late, and will be left out of new pools by default",
        OVER_LIMIT: "as over the limit, and will be left out of new pools by default",
        "": "as on time and within the limit, and will be taken by new pools",
    }
    return [
        f"{count_of(now_are[why], 'run')} will count {fate}."
        for why, fate in fates.items()
        if now_are[why]
    ]


def runs_on_time(project: Project, terms: Terms, entrant: Entrant) -> int:
    runs, deadline = project.runs.filter(entrant.runs), terms.deadline_of(entrant.team)
    return (runs.filter(received__lte=deadline) if deadline else runs).count()


def standing_of(member: Member, terms: Terms) -> Standing:
    entrant = entrant_for(member)
    deadline, runs = terms.deadline_of(entrant.team), runs_on_time(member.project, terms, entrant)
    is_extended, limit = deadline != terms.deadline, terms.limit_of(entrant)
    return Standing(member.team, deadline, is_extended, runs, limit, terms.zone)


def due_for(member: Member) -> Due | None:
    """None where there is no deadline, or the member cannot submit runs."""
    if not member.can(Permission.SUBMIT_RUNS):
        return None
    terms = terms_of(member.project)
    return standing_of(member, terms).due if terms.deadline else None


def manifest_entry(project: Project) -> dict[str, Any] | None:
    """It names no team, since teams may be private."""
    terms = terms_of(project)
    if not terms.are_set:
        return None
    extended = [until for until in terms.extensions.values() if terms.is_late(None, until)]
    return {
        "deadline": terms.deadline and terms.deadline.isoformat(),
        "extensions": [until.isoformat() for until in sorted(extended)],
        "run_limit": terms.run_limit,
    }
