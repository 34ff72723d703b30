"""Who is in a project, and in which roles."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.http import Http404

from projects import audit, jobs
from projects.access import Member
from projects.errors import Conflict
from projects.models import Membership, Project, Role, Team, User

ROLES_CHANGED = "projects.roles_changed"


def members_of(project: Project) -> list[Member]:
    roles: dict[User, set[Role]] = defaultdict(set)
    for held in project.memberships.select_related("user").order_by("user__username"):
        roles[held.user].add(Role(held.role))
    places = Team.people.through.objects.filter(team__project=project).select_related("team")
    teams = {place.user_id: place.team for place in places}
    found = [Member(user, project, frozenset(held)) for user, held in roles.items()]
    for member in found:
        vars(member)["team"] = teams.get(member.user.pk)  # Or each would look its own up.
    return found


def find_member(project: Project, username: str) -> User:
    user = User.objects.filter(memberships__project=project, username=username).first()
    if user is None:
        raise Http404(f"“{username}” is not in this project.")
    return user


def holders_of(project: Project, role: Role) -> set[int]:
    return set(project.memberships.filter(role=role).values_list("user_id", flat=True))


def has_second_assessor(project: Project) -> bool:
    return len(holders_of(project, Role.ASSESSOR)) > 1


def as_member(project: Project, user: User) -> Member:
    """With no roles, if they have left."""
    held = project.memberships.filter(user=user).values_list("role", flat=True)
    return Member(user, project, frozenset(map(Role, held)))


@transaction.atomic
def add_roles(
    project: Project, user: User, roles: Iterable[str], *, by: User | None, team: str = ""
) -> Member:
    member = set_roles(project, user, [*as_member(project, user).roles, *roles], by=by)
    if team:
        set_team(project, user, team, by=by)
    return member


@transaction.atomic
def set_roles(project: Project, user: User, roles: Iterable[str], *, by: User | None) -> Member:
    """Leave the person with exactly these roles. With none they leave; their judgments stay."""
    member = Member(user, project, frozenset(Role(role) for role in roles))
    memberships = project.memberships.filter(user=user)
    earlier = as_member(project, user)
    if earlier.roles == member.roles:
        return member
    require_an_owner(project, user, member.roles)
    memberships.delete()
    Membership.objects.bulk_create(
        Membership(project=project, user=user, role=role) for role in member.roles
    )
    change = {"from": earlier.role_names, "to": member.role_names}
    audit.record(project, by, "roles changed", username=user.username, roles=change)
    if not member.roles:
        set_team(project, user, "", by=by)
    jobs.announce(project, ROLES_CHANGED)
    return member


def require_an_owner(project: Project, user: User, roles: frozenset[Role]) -> None:
    """Refuse to leave the last owner with these roles, unless that is one of them."""
    if Role.OWNER not in roles and holders_of(project, Role.OWNER) == {user.pk}:
        raise Conflict("A project needs an owner. Make someone else an owner first.")


@transaction.atomic
def set_team(project: Project, user: User, name: str, *, by: User | None) -> None:
    """A person is in one team of a project, or with an empty name in none."""
    old, new = project.teams.filter(people=user).first(), team_named(project, name)
    if old == new:
        return
    if old:
        old.people.remove(user)
    if new:
        new.people.add(user)
    change = {"from": old and old.name, "to": new and new.name}
    audit.record(project, by, "team changed", username=user.username, team=change)


def team_named(project: Project, name: str) -> Team | None:
    """The team, made if it is new. None for an empty name."""
    if not name:
        return None
    return team_called(project, name) or project.teams.create(name=name)


def team_called(project: Project, name: str) -> Team | None:
    # In Python, because SQLite folds the case of ASCII letters only.
    same = (team for team in project.teams.all() if team.name.casefold() == name.casefold())
    return next(same, None)
