import uuid
from typing import Any

from django.db import models

from projects.models.accounts import User
from projects.models.collection import Upload
from projects.models.projects import Project

ANSWERED_IN = "answered_in"


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Lane(models.TextChoices):
    """Jobs of one project and lane run one at a time, in order. Lanes run side by side."""

    CHANGES = "changes"
    CONSENSUS = "consensus"
    FIGURES = "figures"
    CALLS = "calls"  # What waits for other hosts.
    WATCH = "watch"  # Monitoring, which must keep time however long the others take.


class Job(models.Model):
    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=100)  # The name of the Celery task.
    lane = models.CharField(max_length=20, choices=Lane)
    title = models.TextField()
    permission = models.CharField(max_length=30)  # What it takes to see the job.
    arguments = models.JSONField(default=dict)
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    automatic = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    progress = models.FloatField(default=0)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    # It failed through the server's fault and has not been retried. Its upload is kept meanwhile.
    retryable = models.BooleanField(default=False)
    # What has to be said of its file, which is kept until that is answered. See `Unclear`.
    # The job that tries an answer holds it too, to ask again if that turns out to be wrong.
    question = models.JSONField(null=True)
    # A running job stops at its next report. A cancelled job ends as failed.
    cancelled = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    heartbeat = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "lane"], name="job_by_lane"),
            models.Index(fields=["project", "state", "kind"], name="job_by_project"),
        ]

    @property
    def is_pending(self) -> bool:
        return self.state in (JobState.QUEUED, JobState.RUNNING)

    @property
    def open_question(self) -> dict[str, Any] | None:
        return self.question if self.state == JobState.FAILED else None

    @property
    def is_answered(self) -> bool:
        """Another job has taken over its file."""
        return self.state == JobState.FAILED and ANSWERED_IN in (self.result or {})

    @property
    def state_in_words(self) -> str:
        if self.cancelled:
            return "Stopping" if self.is_pending else "Cancelled"
        if self.open_question or self.is_answered:
            return "Answered" if self.is_answered else "Question"
        return self.get_state_display()

    @property
    def kind_in_words(self) -> str:
        """The title without its subject, which may name a run."""
        return self.title.partition(":")[0]
