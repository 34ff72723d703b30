from django.db import models

from projects.models.accounts import User
from projects.models.collection import Topic


class Exclusion(models.Model):
    """A topic, or one of its documents, that is no longer judged or released. Its votes stay."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="exclusions", db_index=False)
    doc = models.CharField(max_length=255, blank=True)  # Blank for the whole topic.
    reason = models.TextField()
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "doc"], name="excluded_once")]
