"""Changing a member's roles or team, or removing them, with all that follows for their work."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db import transaction

from judging.models import Ruling
from judging.staffing import handing_over
from judging.staffing.changes import Change
from judging.staffing.handing_over import HandOver
from judging.staffing.workload import workforce_of
from pooling.submissions import bare_runs, shifts, terms_of
from projects import links, members
from projects.access import JUDGING_ROLES, Member, Permission
from projects.consequences import Consequences
from projects.models import Role, User
from qrelsmith.wording import count_of


@dataclass(frozen=True)
class MemberChange:
    by: Member
    now: Member
    roles: frozenset[Role]
    """With none, the person leaves."""
    team: str | None
    """None keeps their team, and an empty name takes them out of it."""
    hand_over: HandOver | None

    def loses(self, role: Role) -> bool:
        return role in self.now.roles and role not in self.roles

    @cached_property
    def staffing(self) -> Change:
        if self.hand_over:
            return self.hand_over.change
        work = workforce_of(self.by.project)
        return Change.to(work.staffing.without_assessor(self.now.user.pk), self.by, work)

    @property
    def leaves_topics(self) -> bool:
        """Whether there is anything to hand over."""
        if not self.loses(Role.ASSESSOR):
            return False
        user, work = self.now.user, self.staffing.before
        share = work.staffing.share_of(user.pk)
        return bool(
            share.topics or share.segments or handing_over.begun_by(self.by.project, user, work)
        )

    @property
    def leaves_team(self) -> bool:
        if self.now.team is None or (self.roles and self.team is None):
            return False
        return not self.roles or self.now.team.name.casefold() != (self.team or "").casefold()


def team_in(asked: Mapping[str, Any]) -> str | None:
    """From a form or a request, where null and an empty name both mean no team."""
    return asked["team"] or "" if "team" in asked else None


def plan(
    by: Member,
    user: User,
    roles: Iterable[str],
    *,
    team: str | None = None,
    hand_over: bool = False,
    to: str | None = None,
) -> MemberChange:
    now, later = members.as_member(by.project, user), frozenset(map(Role, roles))
    members.require_an_owner(by.project, user, later)
    is_leaving = Role.ASSESSOR in now.roles - later
    passed = handing_over.plan(by, user, to, is_leaving=True) if hand_over and is_leaving else None
    return MemberChange(by, now, later, team, passed)


def consequences_of(change: MemberChange) -> Consequences:
    """No changes are listed where nothing follows but what was asked for."""
    project, user = change.by.project, change.now.user
    rulings = Ruling.objects.filter(adjudicator__project=project, adjudicator__user=user).count()
    return Consequences.of(
        [
            not change.roles and f"{user} can no longer open the project.",
            *(_as_assessor(change) if change.loses(Role.ASSESSOR) else ()),
            *(_as_adjudicator(change) if change.loses(Role.ADJUDICATOR) else ()),
            *(_as_owner(change) if change.loses(Role.OWNER) else ()),
            *(_in_team(change) if change.leaves_team else ()),
            *(_on_sight(change) if change.roles else ()),
        ],
        [
            handing_over.on_judgments(project, user),
            rulings and f"The {count_of(rulings, 'ruling')} that {user} has made.",
            _on_runs(change),
            "Their account. With the same roles again, they go on where they stopped.",
        ],
    )


@transaction.atomic
def apply(change: MemberChange) -> Member:
    by, project, user = change.by, change.by.project, change.now.user
    if change.hand_over:
        handing_over.hand_over(change.hand_over)
    changed = members.set_roles(project, user, change.roles, by=by.user)
    if change.roles and change.team is not None:
        members.set_team(project, user, change.team, by=by.user)
    if change.loses(Role.ASSESSOR):
        handing_over.free_hand(project, user)
    if change.loses(Role.ADJUDICATOR):
        handing_over.free_disputes(project, user)
    return changed


def _as_assessor(change: MemberChange) -> list[object]:
    user, staffing = change.now.user, change.staffing
    in_hand = handing_over.on_hand(change.by.project, user)
    if change.hand_over:
        return [*handing_over.on_topics(change.hand_over), in_hand]
    own, people = staffing.staffing.topics_of(user.pk), staffing.staffing.people()
    orphans = {topic for topic in own if not people[topic]}
    return [
        orphans
        and f"No assessor is left for {staffing.topics(orphans)} of {user}'s. Nobody else gets "
        "what is not handed over.",
        own - orphans and f"The others who have {staffing.topics(own - orphans)} go on alone.",
        *staffing.on_shortages(),
        in_hand,
    ]


def _as_adjudicator(change: MemberChange) -> list[object]:
    project, user = change.by.project, change.now.user
    is_last = members.holders_of(project, Role.ADJUDICATOR) == {user.pk}
    return [
        handing_over.on_disputes(project, user),
        is_last and "Nobody is left to rule on disputes.",
    ]


def _as_owner(change: MemberChange) -> list[object]:
    user = change.now.user
    made = links.open_invitations(change.by.project).filter(created_by=user).count()
    return [
        user == change.by.user and "You cannot undo this yourself: it takes an owner.",
        made and f"It ends the {count_of(made, 'open invitation')} that {user} has made.",
        *_on_baselines(change),
    ]


def _on_baselines(change: MemberChange) -> list[str]:
    """An owner's runs for no team are beyond the limit on runs, and a researcher's are not."""
    if not change.by.can(Permission.SEE_RUNS):
        return []
    terms, runs = terms_of(change.by.project), bare_runs(change.by.project)
    later = replace(terms, owners=terms.owners - {change.now.user.pk})
    return shifts(terms.places(runs), later.places(runs))


def _in_team(change: MemberChange) -> list[object]:
    user, team = change.now.user, change.now.team
    assert team is not None
    if not team.runs.exists():
        return []
    is_last = not team.people.exclude(pk=user.pk).exists()
    keeps_own = (
        bool(change.roles)
        and not change.team
        and not terms_of(change.by.project).are_set
        and team.runs.filter(submitted_by=user).exists()
    )
    return [
        Role.OWNER not in change.roles
        and f"{user} can no longer change the runs of {team.name}"
        f"{', except those that they submitted' * keeps_own}.",
        is_last and f"Nobody is left in {team.name}.",
    ]


def _on_sight(change: MemberChange) -> list[object]:
    """A new role can take something away."""
    now, later = change.now, Member(change.now.user, change.by.project, change.roles)
    is_blinded = now.can(Permission.SEE_RUNS) and not later.can(Permission.SEE_RUNS)
    return [
        is_blinded
        and later.project.strict
        and later.roles & JUDGING_ROLES
        and f"The project is strict, so {now.user} no longer sees runs, releases or scores.",
        later.judges_only_dev > now.judges_only_dev
        and later.roles & JUDGING_ROLES
        and f"The test split is sealed to researchers, so {now.user} judges only dev topics.",
    ]


def _on_runs(change: MemberChange) -> str:
    if not change.by.can(Permission.SEE_RUNS):
        return ""
    team = change.now.team
    runs = team.runs if team else change.by.project.runs.filter(submitted_by=change.now.user)
    whose = team.name if team else change.now.user.username
    return f"The {count_of(runs.count(), 'run')} of {whose}." if runs.exists() else ""
