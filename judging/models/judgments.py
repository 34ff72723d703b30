import secrets
import uuid

from django.db import models
from django.db.models import Q

from pooling.models import Item
from projects.models import Project, RubricVersion, Topic, Upload, User


def new_key() -> str:
    return secrets.token_hex(6)


class Assessor(models.Model):
    """A person with an account, or one named in imported labels. A shared name links nobody."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="assessors")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=255, blank=True)
    key = models.CharField(max_length=12, default=new_key)  # All that a release says of them.
    simulated = models.BooleanField(default=False)  # The demo's stand-ins for people.
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, related_name="+")
    set_aside = models.BooleanField(default=False)  # None of their grades votes.
    highlight_terms = models.JSONField(default=dict)  # By topic id; "" holds those for all topics.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="assessor_account_once"),
            models.UniqueConstraint(
                fields=["project", "name"], condition=~Q(name=""), name="assessor_name_once"
            ),
        ]


class State(models.TextChoices):
    LEASED = "leased"
    JUDGED = "judged"  # The grade is a vote.
    SURPLUS = "surplus"  # The grade came when no slot was free.
    LATER = "later"
    CANNOT = "cannot"
    EXPIRED = "expired"
    BARRED = "barred"  # The person has seen the item's votes, as an adjudicator.
    FLAGGED = "flagged"  # Skipped, for an adjudicator to look at.
    TESTED = "tested"  # The grade is compared with a known answer, and is no vote.
    SET_ASIDE = "set_aside"  # The owner has taken the grade out of the vote.
    RETIRED = "retired"  # The answer belongs to a scale that is no longer in force.
    WITHDRAWN = "withdrawn"  # The import that brought the grade has been undone.


class Purpose(models.TextChoices):
    """Only work takes a slot. An assessor must not be able to tell a check from it."""

    WORK = "work"
    TRAINING = "training"
    QUALIFYING = "qualifying"
    CHECK = "check"


class Assignment(models.Model):
    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    assessor = models.ForeignKey(
        Assessor, models.CASCADE, related_name="assignments", db_index=False
    )
    state = models.CharField(max_length=10, choices=State)
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.WORK)
    expires = models.DateTimeField(null=True)  # Set while it is leased.
    times_put_off = models.PositiveIntegerField(default=0)
    note = models.TextField(blank=True)  # A comment that came without a grade.
    grade = models.PositiveSmallIntegerField(null=True)  # Its latest judgment's, unless withdrawn.
    answered = models.DateTimeField(null=True)  # When first; corrections keep their place.
    # The item's votes as this person last saw them, as an adjudicator.
    votes_seen = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "assessor"], name="assigned_once")]
        indexes = [
            models.Index(fields=["assessor", "state"], name="assignment_by_state"),
            models.Index(fields=["assessor", "answered"], name="assignment_history"),
            models.Index(fields=["answered"], condition=~Q(note=""), name="assignment_noted"),
            models.Index(
                fields=["expires"], condition=Q(expires__isnull=False), name="assignment_leased"
            ),
        ]


class Judgment(models.Model):
    """One answer. Nothing but `withdrawn` ever changes; a correction is a later row."""

    public_id = models.UUIDField(default=uuid.uuid4)
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="judgments")
    grade = models.PositiveSmallIntegerField()
    comment = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    evidence = models.JSONField(default=list)  # Passages, each a `quote` and its `start`.
    blind = models.BooleanField(default=True)  # False if its maker may have known ranks or votes.
    submission_key = models.CharField(max_length=200, blank=True)
    rubric_version = models.ForeignKey(
        RubricVersion, models.PROTECT, related_name="+", db_index=False
    )
    upload = models.ForeignKey(Upload, models.PROTECT, null=True, related_name="+")
    withdrawn = models.BooleanField(default=False)  # Its import has been undone.
    restored = models.BooleanField(default=False)  # A copy that an undo made of an earlier answer.
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(fields=["created", "id"], name="judgment_by_time"),
            models.Index(
                fields=["created", "id"], condition=~Q(comment=""), name="judgment_commented"
            ),
        ]
