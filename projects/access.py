"""Who may do what. This is the only place that says so, and what it does not grant is denied."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import cast

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404

from projects.database import project_in_hand
from projects.models import Job, Membership, Project, Role, Split, Team, User
from projects.other_ids import ids_outside_dev
from projects.prepared import prepared
from qrelsmith.errors import InputError, quoted


class Permission(StrEnum):
    SEE_PROJECT = "see_project"
    MANAGE = "manage"
    SEE_COLLECTION = "see_collection"
    SEE_RUNS = "see_runs"
    SUBMIT_RUNS = "submit_runs"
    REMOVE_RUNS = "remove_runs"
    POOL = "pool"
    JUDGE = "judge"
    ADJUDICATE = "adjudicate"
    UNDO_RULINGS = "undo_rulings"
    ADVISE = "advise"
    SEE_AGREEMENT = "see_agreement"
    SEE_OUTCOMES = "see_outcomes"
    OVERSEE = "oversee"
    RELEASE = "release"
    SEE_RESULTS = "see_results"
    MONITOR = "monitor"
    SET_UP_MONITORING = "set_up_monitoring"


HELD_BY: dict[Permission, set[Role]] = {
    Permission.SEE_PROJECT: set(Role),
    Permission.MANAGE: {Role.OWNER},
    Permission.SEE_COLLECTION: {Role.OWNER, Role.RESEARCHER},
    Permission.SEE_RUNS: {Role.OWNER, Role.RESEARCHER},
    Permission.SUBMIT_RUNS: {Role.OWNER, Role.RESEARCHER},
    Permission.REMOVE_RUNS: {Role.OWNER},
    Permission.POOL: {Role.OWNER},
    Permission.JUDGE: {Role.ASSESSOR},
    Permission.ADJUDICATE: {Role.ADJUDICATOR},
    # An adjudicator undoes only their own.
    Permission.UNDO_RULINGS: {Role.OWNER, Role.ADJUDICATOR},
    Permission.ADVISE: {Role.OWNER, Role.ADJUDICATOR},
    Permission.SEE_AGREEMENT: {Role.OWNER, Role.ADJUDICATOR},
    # An assessor who saw the number of disputes rise would learn what a colleague had said.
    Permission.SEE_OUTCOMES: {Role.OWNER, Role.RESEARCHER, Role.ADJUDICATOR},
    # Known answers, and each assessor's results on them.
    Permission.OVERSEE: {Role.OWNER},
    Permission.RELEASE: {Role.OWNER},
    Permission.SEE_RESULTS: {Role.OWNER, Role.RESEARCHER},
    # To see a live system's figures, report to it and answer its alerts.
    Permission.MONITOR: {Role.OWNER, Role.RESEARCHER},
    Permission.SET_UP_MONITORING: {Role.OWNER},
}

JUDGING_ROLES = {Role.ASSESSOR, Role.ADJUDICATOR}
# Each of these shows systems, ranks or other people's grades.
HIDDEN_FROM_STRICT_JUDGES = {
    Permission.SEE_RUNS,
    Permission.SUBMIT_RUNS,
    Permission.REMOVE_RUNS,
    Permission.POOL,
    Permission.OVERSEE,
    Permission.RELEASE,
    Permission.SEE_RESULTS,
    Permission.MONITOR,
    Permission.SET_UP_MONITORING,
}


@dataclass(frozen=True)
class Member:
    """A person acting in a project."""

    user: User
    project: Project
    roles: frozenset[Role]

    def can(self, permission: Permission) -> bool:
        return bool(self.roles & HELD_BY[permission]) and not self._kept_from(permission)

    def require(self, permission: Permission) -> None:
        if not self.roles & HELD_BY[permission]:
            needed = " or ".join(role for role in Role if role in HELD_BY[permission])
            raise PermissionDenied(f"This needs the {needed} role in {self.project.name}.")
        if why := self._kept_from(permission):
            raise PermissionDenied(why)

    @cached_property
    def may(self) -> dict[str, bool]:
        """`can`, in a form that templates can look up."""
        return {permission.value: self.can(permission) for permission in Permission}

    @property
    def role_names(self) -> list[str]:
        return [role.value for role in Role if role in self.roles]

    @property
    def may_rule_on_own_votes(self) -> bool:
        return not self.project.strict

    @property
    def is_under_seal(self) -> bool:
        return self.project.test_sealed and Role.OWNER not in self.roles

    @cached_property
    def sealed_topics(self) -> frozenset[str]:
        """The ids of the topics whose scores and grades this member must not get."""
        return ids_outside_dev(self.project) if self.is_under_seal else frozenset()

    @property
    def judges_only_dev(self) -> bool:
        """Votes are qrels in the making. Others must go on judging the test split; not they."""
        return self.is_under_seal and Role.RESEARCHER in self.roles

    def topics_to_judge(self, path: str) -> Q:
        return dev_topics(path, only=self.judges_only_dev)

    @cached_property
    def team(self) -> Team | None:
        return self.project.teams.filter(people=self.user).first()

    @property
    def sees_all_runs(self) -> bool:
        return self.project.teams_see_each_other or Role.OWNER in self.roles

    @property
    def runs_in_sight(self) -> Q:
        return Q() if self.sees_all_runs else self.runs_to_edit | Q(shown_to_all=True)

    @property
    def runs_to_edit(self) -> Q:
        if Role.OWNER in self.roles:
            return Q()
        submitted = Q(submitted_by=self.user)
        # Whoever changes team leaves the old team's runs behind.
        return Q(team=self.team) | (submitted & Q(team=None)) if self.team else submitted

    @property
    def endpoints_in_sight(self) -> Q:
        return Q() if self.sees_all_runs else self.endpoints_to_use

    @property
    def endpoints_to_use(self) -> Q:
        """To change and query them, with their credentials. Whoever leaves a team loses its."""
        if Role.OWNER in self.roles:
            return Q()
        personal = Q(created_by=self.user, team=None)
        return Q(team=self.team) | personal if self.team else personal

    @property
    def may_name_any_team(self) -> bool:
        return Role.OWNER in self.roles or (self.sees_all_runs and self.team is None)

    def visible_jobs(self) -> QuerySet[Job]:
        allowed = [permission for permission, held in self.may.items() if held]
        jobs = self.project.jobs.filter(permission__in=allowed)
        # Any title, result or error may quote a run or a line of qrels.
        if self.is_under_seal:
            jobs = jobs.exclude(permission=Permission.SEE_RESULTS)
        if self.is_under_seal or not self.sees_all_runs:
            return jobs.filter(created_by=self.user)
        return jobs

    def _kept_from(self, permission: Permission) -> str:
        """Why a permission that the roles grant is withheld, if it is."""
        judges = bool(self.roles & JUDGING_ROLES)
        if self.project.strict and judges and permission in HIDDEN_FROM_STRICT_JUDGES:
            return (
                "This project is strict: assessors and adjudicators cannot see runs, pools, "
                "known answers, releases or scores. An owner can change your roles or the setting."
            )
        if permission == Permission.SEE_AGREEMENT and self.judges_only_dev:
            return "Agreement draws on the test split, which is sealed to researchers."
        if permission == Permission.MONITOR and self.is_under_seal:
            return "Monitoring scores the test split too, which is sealed to researchers."
        if permission == Permission.MONITOR and not self.sees_all_runs:
            return "Where teams do not see each other's runs, only owners see monitoring."
        return ""


def member_of(user: User, slug: str) -> Member:
    """To an outsider, a project looks the same as one that does not exist.

    The request's transactions then lock this project.
    """
    held = _memberships(user.pk, slug)
    if not held:
        raise Http404("There is no such project, or you are not in it.")
    project_in_hand.set(held[0].project_id)
    return Member(user, held[0].project, frozenset(Role(each.role) for each in held))


def operator_of(slug: str) -> Member:
    """Whoever runs a command on the server. They act as an owner, and have no account."""
    if (project := Project.objects.filter(slug=slug, deleted=False).first()) is None:
        raise InputError(f"There is no project with the short name {quoted(slug)}.")
    project_in_hand.set(project.pk)
    return Member(cast(User, None), project, frozenset({Role.OWNER}))


@prepared
def _memberships(user: int, slug: str) -> QuerySet[Membership]:
    return Membership.objects.filter(user=user, project__slug=slug).select_related("project")


def dev_topics(path: str, *, only: bool) -> Q:
    """A filter for rows that reach their topic by `path`. Without `only`, all pass."""
    return Q(**{f"{path}__split": Split.DEV}) if only else Q()


def visible_projects(user: User) -> QuerySet[Project]:
    return Project.objects.filter(memberships__user=user).distinct().order_by("name", "pk")


def require_administrator(user: User) -> None:
    if not (user.is_superuser and user.is_active):
        raise PermissionDenied("This needs an administrator of the installation.")


def may_reset_password(actor: User, account: User) -> bool:
    """A reset link hands over the whole account, so it must open nothing new to its maker.

    An owner can add any account to a project, so sharing a project is not enough.
    """
    if actor.is_superuser:
        return True
    if account.is_superuser or account.invited_by_id != actor.pk or account.relies_on_provider:
        return False
    owned = Membership.objects.filter(user=actor, role=Role.OWNER).values("project")
    return account.memberships.exists() and not account.memberships.exclude(project__in=owned)
