import uuid

from django.db import models
from django.db.models import Q

from judging.models.judgments import Assessor, Assignment
from projects.models import Topic


class QuestionState(models.TextChoices):
    OPEN = "open"
    ANSWERED = "answered"
    CLOSED = "closed"  # With no guidance.


class Question(models.Model):
    """Of all this, other assessors get only `guidance`."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="questions")
    asker = models.ForeignKey(Assessor, models.CASCADE, related_name="questions")
    # What was on the desk.
    assignment = models.ForeignKey(Assignment, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    submission_key = models.CharField(max_length=200, blank=True)
    asked = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=8, choices=QuestionState, default=QuestionState.OPEN)
    guidance = models.TextField(blank=True)  # As it was added to the topic's.
    reply = models.TextField(blank=True)  # For the asker alone.
    finished = models.DateTimeField(null=True)
    judgments_before = models.PositiveIntegerField(null=True)  # In the topic, when answered.
    read_by = models.ManyToManyField(Assessor, related_name="questions_read")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["asker", "submission_key"],
                condition=~Q(submission_key=""),
                name="asked_once",
            )
        ]
