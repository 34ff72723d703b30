import uuid

from django.db import models
from django.utils import timezone

from judging.models.judgments import Assessor
from pooling.models import Item
from projects.models import Project, RubricVersion


class Cause(models.TextChoices):
    DISAGREEMENT = "disagreement", "The votes are far apart."
    TIE = "tie", "No grade has a majority."
    NO_EXTRA_VOTER = "no_extra_voter", "No grade has a majority, and nobody is left to ask."
    CANNOT_JUDGE = "cannot_judge", "Assessors could not judge it."
    FLAGGED = "flagged", "An assessor has flagged it."
    UNSURE = "unsure", "Weighing the votes leaves the grade in doubt."
    REOPENED = "reopened", "It has been sent for another look."
    CORRECTED = "corrected", "An owner has graded it directly."


class Dispute(models.Model):
    """It is open for as long as its item's status is `disputed`."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    item = models.OneToOneField(Item, models.CASCADE, related_name="dispute")
    cause = models.CharField(max_length=20, choices=Cause)
    holder = models.ForeignKey(Assessor, models.SET_NULL, null=True, related_name="+")
    held_until = models.DateTimeField(null=True)
    times_skipped = models.PositiveIntegerField(default=0)
    ruling = models.OneToOneField("Ruling", models.SET_NULL, null=True, related_name="+")
    flagged = models.BooleanField(default=False)  # The votes or the target changed since.
    reopened = models.BooleanField(default=False)  # It needs a ruling, whatever the votes say.
    # The ruling that stood when it was reopened, and stands again if that is taken back.
    suspended = models.OneToOneField("Ruling", models.SET_NULL, null=True, related_name="+")


class Ruling(models.Model):
    """One decision. It never changes; a correction is a later row."""

    public_id = models.UUIDField(default=uuid.uuid4)
    dispute = models.ForeignKey(Dispute, models.CASCADE, related_name="rulings")
    adjudicator = models.ForeignKey(Assessor, models.PROTECT, related_name="rulings")
    grade = models.PositiveSmallIntegerField()
    reason = models.TextField(blank=True)
    rubric_version = models.ForeignKey(
        RubricVersion, models.PROTECT, related_name="+", db_index=False
    )
    votes = models.JSONField()  # Sorted [assessor, grade] pairs, as the adjudicator saw them.
    asked = models.PositiveIntegerField()
    blind = models.BooleanField(default=True)  # False if its maker may have known systems or ranks.
    created = models.DateTimeField(auto_now_add=True)

    def is_outdated(self, votes: list[list[int]], asked: int) -> bool:
        return bool(votes != self.votes or asked > self.asked)


class Priority(models.Model):
    """An open dispute's batch. Low numbers are served first, and disputes without one last."""

    dispute = models.OneToOneField(
        Dispute, models.CASCADE, primary_key=True, related_name="priority"
    )
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    batch = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["project", "batch"], name="dispute_queue")]


class Ordering(models.Model):
    """What a project's disputes are ordered by, and how much has happened since they were."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    measure = models.CharField(max_length=200, default="nDCG@10")
    items = models.PositiveIntegerField(default=0)  # The project's size at the time.
    behind = models.PositiveIntegerField(default=0)  # Items settled or disputed since.
    unplaced = models.BooleanField(default=False)  # Whether any was disputed.
    paused_until = models.DateTimeField(null=True)  # Only in a large project.

    @property
    def is_paused(self) -> bool:
        return self.paused_until is not None and timezone.now() < self.paused_until


class StoredFit(models.Model):
    """The Dawid-Skene fit that settles items until the next one."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    weights = models.JSONField(null=True)  # Null while no item has two votes.
    items = models.PositiveIntegerField()
    behind = models.PositiveIntegerField(default=0)  # Items whose votes have changed since.
