import uuid
from typing import Any

from django.db import models

from pooling.models.submissions import Receipt
from projects.models import Job, Project, Team, Upload, User
from qrelsmith.wording import count_of


def answers_path(querying: "Querying", filename: str) -> str:
    return f"projects/{querying.project_id}/answers/{uuid.uuid4().hex}.jsonl"


class Endpoint(models.Model):
    """A search engine, and how to ask it. Names may repeat: a clash would give a team's away."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="endpoints")
    name = models.CharField(max_length=100)
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    settings = models.JSONField()  # A `Recipe`.
    sealed = models.TextField(blank=True)  # Its credentials, encrypted.
    created = models.DateTimeField(auto_now_add=True)


class Querying(models.Model):
    """One pass over the topics. It stays as the record of what made its run."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="queryings")
    endpoint = models.ForeignKey(Endpoint, models.SET_NULL, null=True, related_name="queryings")
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # The endpoint's, as they then were.
    endpoint_name = models.CharField(max_length=100)
    settings = models.JSONField()
    depth = models.PositiveIntegerField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    receipt = models.OneToOneField(Receipt, models.SET_NULL, null=True, related_name="querying")
    texts = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    report = models.JSONField(null=True)
    # Kept after a failure, so that only the other queries need be sent again.
    answers = models.FileField(upload_to=answers_path, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def last_job(self) -> Job | None:
        """The run's import, once there is one."""
        return self.receipt.job if self.receipt else self.job

    @property
    def current_report(self) -> dict[str, Any] | None:
        """With what has become of the texts, whose import may fail, be retried or be undone."""
        report: dict[str, Any] | None = self.report
        if not (report and report.get("texts")):
            return report
        if self.texts and self.texts.published:
            state = "is imported."
        elif self.last_job and self.last_job.is_pending:  # The run comes after its texts.
            state = "is not imported yet."
        else:
            state = "is not imported: that failed, or was cancelled or undone. Query again for it."
        note = f"The text of {count_of(report['texts'], 'document')} {state}"
        return report | {"notes": [*report["notes"], note]}
