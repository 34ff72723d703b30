import uuid

import numpy as np
from django.db import models
from django.utils import timezone

from pooling.models.submissions import Receipt
from projects.models import Project, Team, Upload, User


def ranked_path(run: "Run", filename: str) -> str:
    return f"projects/{run.project_id}/runs/{uuid.uuid4().hex}.parquet"


class Run(models.Model):
    """Its ranking never changes: a replacement is a new row, so no cached score can be stale."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    name = models.CharField(max_length=255)
    tag = models.CharField(max_length=255)
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="runs")
    upload = models.OneToOneField(Upload, models.PROTECT, related_name="+")
    ranked = models.FileField(upload_to=ranked_path)
    digest = models.CharField(max_length=64)
    topics = models.PositiveIntegerField()
    results = models.PositiveIntegerField()
    file_findings = models.JSONField()
    coverage_findings = models.JSONField()  # They change with the topics and the documents.
    latency = models.JSONField(default=dict)  # Milliseconds, by topic id.
    cost = models.FloatField(null=True)  # For a thousand queries.
    notes = models.TextField(blank=True)  # How it was tuned.
    shown_to_all = models.BooleanField(default=False)  # Even where teams do not see each other.
    submitted_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    priority = models.PositiveIntegerField(default=0)  # Within a team, the lowest comes first.
    receipt = models.OneToOneField(Receipt, models.SET_NULL, null=True, related_name="+")
    received = models.DateTimeField(default=timezone.now)  # The file, before it waited for its job.
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="run_name_once")]

    @property
    def findings(self) -> list[dict[str, object]]:
        return [*self.coverage_findings, *self.file_findings]

    @property
    def latency_p50(self) -> float | None:
        return self._latency_percentile(50)

    @property
    def latency_p95(self) -> float | None:
        return self._latency_percentile(95)

    @property
    def team_name(self) -> str:
        return self.team.name if self.team else ""

    def _latency_percentile(self, percent: int) -> float | None:
        return float(np.percentile(list(self.latency.values()), percent)) if self.latency else None
