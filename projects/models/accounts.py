import uuid

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """An account. A superuser administers accounts, and sees no project for being one."""

    invited_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    @property
    def is_suspended(self) -> bool:
        return not self.is_active

    @property
    def identity(self) -> "Identity | None":
        """At the provider that is configured now."""
        provider = settings.PROVIDER
        return self.identities.filter(issuer=provider.issuer).first() if provider else None

    @property
    def relies_on_provider(self) -> bool:
        """A password would let them in after the provider has shut them out."""
        return not self.has_usable_password() and self.identity is not None


class Identity(models.Model):
    """Who an account's holder is to an OpenID Connect provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.TextField()
    subject = models.CharField(max_length=255)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_an_identity"),
            models.UniqueConstraint(fields=["user", "issuer"], name="one_identity_a_provider"),
        ]


class UnconfirmedAddress(models.Model):
    """It becomes the account's `email` once the link that was sent there is used."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    address = models.CharField(max_length=254)
    digest = models.CharField(max_length=64)
    expires = models.DateTimeField()


class FormerUsername(models.Model):
    """Copies of a name outlive a renaming, and an erasure has to find them."""

    user = models.ForeignKey(User, models.CASCADE, related_name="former_names")
    name = models.CharField(max_length=150)
    until = models.DateTimeField(auto_now_add=True)


class ApiToken(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)


class AccessLink(models.Model):
    """A link that is passed on, by hand or by mail. Using it deletes it."""

    class Kind(models.TextChoices):
        FIRST_ADMINISTRATOR = "first_administrator"
        INVITATION = "invitation"
        RESET = "reset"
        FORGOTTEN = "forgotten"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=20, choices=Kind)
    digest = models.CharField(max_length=64, unique=True)
    note = models.CharField(max_length=100, blank=True)
    project = models.ForeignKey(
        "projects.Project", models.CASCADE, null=True, related_name="invitations"
    )
    roles = models.JSONField(default=list)
    team = models.CharField(max_length=100, blank=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires = models.DateTimeField()
