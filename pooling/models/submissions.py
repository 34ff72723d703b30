import uuid

from django.db import models

from projects.models import Job, JobState, Project, Team, User


class SubmissionRules(models.Model):
    """Most projects have no such row."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    deadline = models.DateTimeField(null=True)
    zone = models.CharField(max_length=64, default="UTC")  # Deadlines are shown in it.
    run_limit = models.PositiveIntegerField(null=True)


class Extension(models.Model):
    team = models.OneToOneField(Team, models.CASCADE, related_name="+")
    until = models.DateTimeField()


class Outcome(models.TextChoices):
    PENDING = "pending", "Being checked"
    ACCEPTED = "accepted"
    UNCHANGED = "unchanged", "Already here"
    REFUSED = "refused"


class Receipt(models.Model):
    """One file that was sent as a run. It is never removed."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="receipts")
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="+")
    team_then = models.CharField(max_length=100, blank=True)  # For a team that has no row.
    submitted_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    received = models.DateTimeField()
    deadline = models.DateTimeField(null=True)  # The team's, as it then stood.
    zone = models.CharField(max_length=64)
    filename = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    is_replacement = models.BooleanField(default=False)
    # Passed on to each replacement, so that a file in the queue finds the run that it is for.
    run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="receipts")
    run_name = models.CharField(max_length=255, blank=True)  # As it then was.
    state = models.CharField(max_length=10, choices=Outcome, default=Outcome.PENDING)
    refusal = models.TextField(blank=True)
    checks = models.JSONField(default=list)
    replaced = models.DateTimeField(null=True)
    withdrawn = models.DateTimeField(null=True)

    @property
    def team_name(self) -> str:
        return self.team.name if self.team else self.team_then

    @property
    def late(self) -> bool:
        return self.deadline is not None and self.received > self.deadline

    @property
    def outcome(self) -> Outcome:
        """A job that crashed had no chance to write here."""
        is_pending = self.state == Outcome.PENDING
        crashed = is_pending and self.job is not None and self.job.state == JobState.FAILED
        return Outcome.REFUSED if crashed else Outcome(self.state)

    @property
    def reason(self) -> str:
        return self.refusal or (self.job.error if self.job else "")
