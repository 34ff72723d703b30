"""Accounts, passwords and API tokens."""

import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from projects import audit
from projects.access import require_administrator
from projects.errors import Conflict, Refusal
from projects.models import AccessLink, ApiToken, Project, UnconfirmedAddress, User
from projects.prepared import first, prepared

MAX_USERNAME_LENGTH = 150


def new_secret() -> tuple[str, str]:
    """A secret to show once, and the digest to store in its place."""
    secret = secrets.token_hex(20)
    return secret, digest_of(secret)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_user(
    username: str,
    *,
    password_hash: str | None = None,
    admin: bool = False,
    invited_by: User | None = None,
) -> User:
    user = User(username=_free_name(username), is_superuser=admin, invited_by=invited_by)
    if password_hash is None:
        user.set_unusable_password()
    else:
        user.password = password_hash
    user.save()
    return user


@transaction.atomic
def rename(user: User, username: str, *, by: User) -> User:
    """Sessions, tokens, roles and judgments all belong to the account, and so stay."""
    earlier, username = user.username, _free_name(username, but_for=user)
    if username == earlier:
        return user
    if settings.DEMO and earlier.startswith("demo-"):
        raise Conflict("The demo's own accounts keep their names, which its sign-in links use.")
    user.username = username
    user.save(update_fields=["username"])
    user.former_names.create(name=earlier)
    # Earlier entries name the person as they were called then.
    record_everywhere(user, by, "account renamed", earlier=earlier)
    return user


@transaction.atomic
def set_standing(
    user: User, *, by: User, administrator: bool | None = None, suspended: bool | None = None
) -> None:
    """Nobody changes their own, so one administrator always remains."""
    require_administrator(User.objects.get(pk=by.pk))  # Two may depose each other at once.
    before = (user.is_superuser, user.is_active)
    user.is_superuser = user.is_superuser if administrator is None else administrator
    user.is_active = user.is_active if suspended is None else not suspended
    if before == (user.is_superuser, user.is_active):
        return
    if user == by:
        raise Conflict("Ask another administrator to change your own account.")
    user.save(update_fields=["is_superuser", "is_active"])
    if user.is_active != before[1]:
        record_everywhere(user, by, "account reinstated" if user.is_active else "account suspended")


def record_everywhere(user: User, by: User | None, action: str, **detail: str) -> None:
    """On the audit trail of each project that the account is in."""
    for project in Project.objects.filter(memberships__user=user).distinct():
        audit.record(project, by, action, **detail, username=user.username)


def user_named(username: str) -> User | None:
    """Phones capitalise the first letter, so no two usernames differ by case alone."""
    username = User.normalize_username(username)
    # SQLite's LIKE fails on very long text, and reads only as far as a NUL.
    if not _is_username(username):
        return None
    return User.objects.filter(username__iexact=username).first()


def find_user(username: str) -> User:
    user = user_named(username)
    if user is None:
        raise Refusal(f"There is no account named “{username}”.", field="username")
    return user


def hash_password(password: str) -> str:
    """Check and hash a new password. It is slow by design, so call it outside a transaction."""
    try:
        validate_password(password)
    except ValidationError as error:
        raise Refusal(" ".join(error.messages), field="password") from error
    holder = User()
    holder.set_password(password)
    return holder.password


def require_password(user: User, current_password: str) -> None:
    """Of those who have one."""
    if user.has_usable_password() and not user.check_password(current_password):
        raise Refusal("That is not your current password.", field="current_password")


def change_password(user: User, *, current_password: str, password: str) -> None:
    if user.relies_on_provider:
        raise Conflict("You sign in through a provider. An administrator can give you a password.")
    require_password(user, current_password)
    user.password = hash_password(password)
    with transaction.atomic():
        user.save(update_fields=["password"])
        withdraw_links(user)


def withdraw_links(user: User) -> None:
    """After a change of password, which a link that has gone astray would undo."""
    AccessLink.objects.filter(user=user).delete()
    UnconfirmedAddress.objects.filter(user=user).delete()


def create_token(user: User, *, name: str) -> tuple[ApiToken, str]:
    secret, digest = new_secret()
    return ApiToken.objects.create(user=user, name=name, digest=digest), secret


def user_of_token(secret: str) -> User | None:
    return first(_holders(digest_of(secret)))


@prepared
def _holders(digest: str) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=digest, is_active=True)


def _free_name(username: str, *, but_for: User | None = None) -> str:
    username = User.normalize_username(username)
    if not _is_username(username):
        raise Refusal(
            f"“{username}” cannot be a username: use up to {MAX_USERNAME_LENGTH} letters, digits "
            "and @ . + - _, with no spaces.",
            field="username",
        )
    if user_named(username) not in (None, but_for):
        raise Refusal(f"The username “{username}” is taken.", field="username")
    return username


def _is_username(text: str) -> bool:
    try:
        UnicodeUsernameValidator()(text)
    except ValidationError:
        return False
    return len(text) <= MAX_USERNAME_LENGTH and bool(text.strip("."))
