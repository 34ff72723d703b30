from django.db import models

from projects.models.accounts import User


class AllowedHost(models.Model):
    """A host that the server may call, for any project."""

    origin = models.CharField(max_length=300, unique=True)  # Such as https://example.org:9200.
    allowed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
