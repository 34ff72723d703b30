import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """An account. A superuser administers accounts, and sees no project for being one."""

    invited_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")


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
    """A link that someone copies and passes on, in place of mail. Using it deletes it."""

    class Kind(models.TextChoices):
        FIRST_ADMINISTRATOR = "first_administrator"
        INVITATION = "invitation"
        RESET = "reset"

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
