"""Setting the deadline, the limit on runs, and extensions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.db import transaction

from pooling.instants import read_instant, zone_named
from pooling.models.submissions import Extension, SubmissionRules
from pooling.submissions import Terms, bare_runs, now, shifts, terms_of
from projects import audit
from projects.access import Member
from projects.consequences import Consequences
from projects.errors import Refusal
from projects.models import Project, Team
from qrelsmith.wording import count_of


def with_rules(project: Project, asked: Mapping[str, Any]) -> Terms:
    """The terms as they would be with any of deadline (as typed), zone and run_limit."""
    terms = terms_of(project)
    zone = zone_named(asked["zone"]) if asked.get("zone") else None
    terms = replace(terms, run_limit=asked.get("run_limit", terms.run_limit))
    if asked.get("deadline"):
        deadline, zone = read_instant(asked["deadline"], zone, field="deadline")
        return replace(terms, deadline=deadline, zone=zone)
    if "deadline" in asked:
        return replace(terms, deadline=None, zone="UTC", extensions={})
    if zone and zone != terms.zone:
        # It could mean the same instant or the same hour.
        raise Refusal("Send the zone together with the deadline.", field="zone")
    return terms


def with_extension(team: Team, until: str | None, zone: str | None) -> Terms:
    """The terms as they would be with this extension, or with none, for the team."""
    terms = terms_of(team.project)
    extensions = {key: instant for key, instant in terms.extensions.items() if key != team.pk}
    if until:
        if terms.deadline is None:
            raise Refusal("There is no deadline to extend.", field="extension")
        instant, _ = read_instant(until, zone_named(zone) if zone else None, field="extension")
        if instant <= terms.deadline and instant != terms.extensions.get(team.pk):
            message = f"An extension must end after the deadline, {terms.spelled(terms.deadline)}."
            raise Refusal(message, field="extension")
        extensions[team.pk] = instant
    return replace(terms, extensions=extensions)


def consequences_of(project: Project, new: Terms) -> Consequences:
    old, runs = terms_of(project), bare_runs(project)
    moment, teams = now(), list(project.teams.values_list("pk", flat=True))
    closed = [new.is_late(team, moment) - old.is_late(team, moment) for team in teams]
    for_all = new.is_late(None, moment) - old.is_late(None, moment)
    moved = shifts(old.places(runs), new.places(runs))
    ended = len(old.extensions) if new.deadline is None else 0
    changes = [
        for_all > 0 and new.deadline and f"{new.spelled(new.deadline)} has already passed.",
        (for_all > 0 or 1 in closed)
        and f"{_who(closed.count(1), for_all > 0)} can no longer replace, withdraw or prioritise "
        "runs.",
        # Once scores are out, a team that may replace a run can tune it on them.
        (for_all < 0 or -1 in closed)
        and project.pools.exists()
        and f"{_who(closed.count(-1), for_all < 0)} can again replace and withdraw runs, even "
        "those that are pooled.",
        ended and f"{count_of(ended, 'extension ends', 'extensions end')} with the deadline.",
        *moved,
    ]
    return Consequences.of(changes, [moved and "No run is removed, and pools stay as they are."])


@transaction.atomic
def set_rules(by: Member, asked: Mapping[str, Any]) -> Terms:
    new = with_rules(by.project, asked)
    if new != (old := terms_of(by.project)):
        rules = {"deadline": new.deadline, "zone": new.zone, "run_limit": new.run_limit}
        SubmissionRules.objects.update_or_create(project=by.project, defaults=rules)
        if new.deadline is None:
            Extension.objects.filter(team__project=by.project).delete()
        detail = audit.changes(_for_the_trail(old), _for_the_trail(new))
        audit.record(by.project, by.user, "submission rules changed", **detail)
    return new


def _for_the_trail(terms: Terms) -> dict[str, Any]:
    deadline = terms.deadline and terms.spelled(terms.deadline)
    return {"deadline": deadline, "zone": terms.zone, "run_limit": terms.run_limit}


@transaction.atomic
def extend(by: Member, team: Team, until: str | None, zone: str | None) -> None:
    new = with_extension(team, until, zone)
    if new == (old := terms_of(by.project)):
        return
    if instant := new.extensions.get(team.pk):
        Extension.objects.update_or_create(team=team, defaults={"until": instant})
        earlier = old.extensions.get(team.pk)
        change = {"from": earlier and old.spelled(earlier), "to": new.spelled(instant)}
        audit.record(by.project, by.user, "deadline extended", team=team.name, until=change)
    else:
        Extension.objects.filter(team=team).delete()
        audit.record(by.project, by.user, "extension removed", team=team.name)


def _who(teams: int, the_teamless: bool) -> str:
    if not teams:
        return "Researchers in no team"
    return count_of(teams, "team") + ", and researchers in no team," * the_teamless
