import uuid

from django.db import models

from judging.models.disputes import Ruling
from projects.models import Topic, User


class Kind(models.TextChoices):
    REJUDGE = "assessors", "Reopened for assessors"
    REVIEW = "adjudicator", "Reopened for an adjudicator"
    CORRECTED = "corrected", "Grade corrected directly"
    UNDONE = "undone", "Ruling undone"
    ADDED = "added", "Added for assessors to judge"
    ADDED_GRADED = "added_graded", "Added with a grade"


class Correction(models.Model):
    """One act of looking again: at a document of a topic or, with no `doc`, at all of them."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="corrections")
    doc = models.CharField(max_length=255, blank=True)
    kind = models.CharField(max_length=20, choices=Kind)
    # It may name a system or a rank: keep it from judges, releases, jobs and the audit trail.
    reason = models.TextField(blank=True)
    ruling = models.ForeignKey(Ruling, models.SET_NULL, null=True, related_name="corrections")
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    taken_back_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    taken_back = models.DateTimeField(null=True)


class CorrectedPair(models.Model):
    """What a correction reached. It names no item, since a new scale or text replaces those."""

    correction = models.ForeignKey(Correction, models.CASCADE, related_name="pairs")
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="+", db_index=False)
    doc = models.CharField(max_length=255)
    round = models.PositiveSmallIntegerField()
    withdrawn = models.BooleanField(default=False)  # Taken back before it had a new grade.
    superseded = models.BooleanField(default=False)  # The pair has been reopened again since.

    class Meta:
        indexes = [models.Index(fields=["topic", "doc"], name="corrected_pair")]


class Sighting(models.Model):
    """A page has shown this person the pair's rank or grade, or what others said of it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="+", db_index=False)
    doc = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "doc", "user"], name="seen_once")]
