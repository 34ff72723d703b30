from django.db import models
from django.db.models import Q

from judging.models.judgments import Assessor
from projects.models import Project, Topic, User


class Allocation(models.Model):
    """A topic, or every topic of a segment, given to one person. It outlives their role."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="allocations")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="+")
    # A string, kept as JSON so that every database spells it as it does in `Topic.segments`.
    segment = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "topic"], name="topic_allocated_once"),
            models.UniqueConstraint(
                fields=["project", "segment", "user"], name="segment_allocated_once"
            ),
            models.CheckConstraint(
                condition=Q(topic=None, segment__isnull=False)
                | Q(topic__isnull=False, segment__isnull=True),
                name="topic_or_segment",
            ),
        ]


class OwnTopicsOnly(models.Model):
    """A person who gets none of the topics that are given to nobody."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="kept_once")]


class FormerName(models.Model):
    """What files called an assessor before a renaming. They still mean the same person."""

    assessor = models.ForeignKey(Assessor, models.CASCADE, related_name="former_names")
    name = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assessor", "name"], name="former_once")]
