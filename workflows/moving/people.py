"""The people of a project that moves. A shared name ties nobody to an account."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, count
from typing import Any
from uuid import uuid4

from django.db.models import Q, QuerySet
from django.utils import timezone

from projects import accounts, audit
from projects.errors import Conflict, Refusal
from projects.models import Membership, Project, Role, User
from projects.models.accounts import FormerUsername
from qrelsmith.errors import InputError, quoted
from qrelsmith.wording import some_of
from workflows.archiving.archive import Archive
from workflows.moving import tables
from workflows.moving.reading import rows_in
from workflows.privacy import copies, traces
from workflows.privacy.traces import Name


@dataclass(frozen=True)
class Person:
    id: int
    """In the archive."""
    name: str
    former_names: list[Name]
    roles: list[str]
    is_active: bool
    account: str
    """Their name here."""
    user: User | None
    """None if the account is to be made."""


def rows_about_people(project: Project) -> dict[tables.Table, QuerySet[Any]]:
    """Whoever a row points to or the audit trail names, with those former names that it has."""
    ids: set[int | None] = set()
    for model in tables.of_a_project():
        for column in (name for name, to in tables.links_of(model).items() if to is User):
            ids.update(tables.rows_of(model, project).values_list(column, flat=True).distinct())
    keys = [f"detail__{key}" for key in (*audit.ACCOUNT_KEYS, "earlier")]
    said = chain.from_iterable(project.audit_events.values_list(*keys).distinct())
    # SQLite hands over a name such as 42 as a number.
    names = {str(name) for name in said if isinstance(name, str | int | float)}
    named = User.objects.filter(Q(username__in=names) | Q(former_names__name__in=names))
    for user in named.exclude(pk__in=ids - {None}).distinct():
        if project.audit_events.filter(traces.about(traces.names_of_account(user))).exists():
            ids.add(user.pk)
    users = User.objects.filter(pk__in=ids - {None})
    return {
        User: users,
        FormerUsername: FormerUsername.objects.filter(user__in=users, name__in=names),
    }


def people_in(archive: Archive, same: Mapping[str, str]) -> list[Person]:
    """`same` has an account here for some names in the archive. The others get a new one."""
    users, former = rows_in(archive, User), rows_in(archive, FormerUsername)
    held = {(row["user_id"], row["role"]) for row in rows_in(archive, Membership)}
    if not {(row["id"], Role.OWNER) for row in users} & held:
        raise InputError("is damaged: its project has no owner", file=archive.name)
    matched, people = _matched(same, [row["username"] for row in users]), []
    taken = {row["username"].casefold() for row in users} | {r["name"].casefold() for r in former}
    for row in sorted(users, key=lambda row: row["username"]):
        pk, name, user = row["id"], row["username"], matched.get(row["username"])
        earlier = [Name(r["name"], until=_time(r["until"])) for r in former if r["user_id"] == pk]
        roles = [role.value for role in Role if (pk, role) in held]
        account = user.username if user else _free_name(name, taken)
        taken.add(account.casefold())
        people.append(Person(pk, name, earlier, roles, bool(row["is_active"]), account, user))
    return people


def keep_names_apart(project: Project, people: list[Person]) -> list[tuple[Person, Name]]:
    """Write a person's name here over any of theirs that means someone else here.

    Otherwise the project would speak of that someone, and an erasure would miss. Returns the
    names that stay and are not the account's.
    """
    names = [(person, name) for person in people for name in person.former_names]
    names.sort(key=lambda each: str(each[1].until))
    names += [(person, Name(person.name)) for person in people]
    names = [(person, name) for person, name in names if name.text != person.account]
    # By way of names that are nobody's, since two people may swap theirs.
    passing = {uuid4().hex: each for each in names if _is_in_use(each[1].text, each[0].user)}
    for meanwhile, (_, name) in passing.items():
        copies.call_otherwise(project, name, meanwhile)
    for meanwhile, (person, _) in passing.items():
        copies.call_otherwise(project, Name(meanwhile), person.account)
    return [each for each in names if each not in passing.values()]


def open_accounts(people: list[Person], former: Iterable[tuple[Person, Name]]) -> dict[int, int]:
    """Returns each person's account, by id. A new one has no password, and so no way in."""
    ids = {}
    for person in people:
        if person.user is None:
            ids[person.id] = accounts.create_user(person.account).pk
            User.objects.filter(pk=ids[person.id]).update(is_active=person.is_active)
        elif User.objects.filter(pk=person.user.pk, username=person.account).exists():
            ids[person.id] = person.user.pk
        else:
            raise Conflict(f"The account {person.account} was renamed or erased meanwhile.")
    for person, name in former:
        known = FormerUsername.objects.filter(user=ids[person.id], name=name.text)
        if not known.exists():
            known.create(user_id=ids[person.id], name=name.text)
            known.update(until=name.until or timezone.now())
    return ids


def _matched(same: Mapping[str, str], names: list[str]) -> dict[str, User]:
    matched: dict[str, User] = {}
    for name, account in same.items():
        if name not in names:
            why = f"Nobody in the archive is named {quoted(name)}. It has {some_of(names)}."
        elif (user := accounts.user_named(account)) is None:
            why = f"There is no account named {quoted(account)} here."
        elif user in matched.values():
            why = f"Two people of the archive cannot both be {user.username}."
        else:
            matched[name] = user
            continue
        raise Refusal(why, field="same")
    return matched


def _free_name(name: str, taken: set[str]) -> str:
    if not _is_in_use(name):
        return name
    numbered = (f"{name[: accounts.MAX_USERNAME_LENGTH - 10]}-{number}" for number in count(2))
    return next(each for each in numbered if not (each.casefold() in taken or _is_in_use(each)))


def _is_in_use(name: str, but_for: User | None = None) -> bool:
    """Also if it was someone's once."""
    holders = User.objects.filter(Q(username__iexact=name) | Q(former_names__name__iexact=name))
    return holders.exclude(pk=but_for.pk if but_for else 0).exists()


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)
