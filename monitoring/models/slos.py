from datetime import timedelta

from django.db import models

from monitoring import clock
from projects.models import Project


class _InMinutes:
    """A length of time, in the column `<name>_minutes`. Each database has its own for intervals."""

    def __set_name__(self, model: type, name: str) -> None:
        self.column = f"{name}_minutes"

    def __get__(self, row: object, model: type) -> timedelta:
        return timedelta(minutes=getattr(row, self.column) if row else 0)

    def __set__(self, row: object, span: timedelta) -> None:
        setattr(row, self.column, span // timedelta(minutes=1))


class ObjectiveKind(models.TextChoices):
    """In the order in which one can be the cause of the next."""

    AVAILABILITY = "availability", "Availability"
    COVERAGE = "topk_coverage", "Coverage"
    LATENCY = "latency", "Latency"
    SATISFACTION = "satisfaction", "Satisfaction"


class Objective(models.Model):
    """One that was never changed has no row."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="objectives")
    kind = models.CharField(max_length=20, choices=ObjectiveKind)
    enabled = models.BooleanField(default=True)
    target = models.FloatField()  # The share of good observations.
    window_minutes = models.PositiveIntegerField()
    # Of coverage. Without `min_recall`, a topic's floor is a share of the baseline's recall.
    k = models.PositiveSmallIntegerField(default=10)
    baseline_share = models.FloatField(default=0.9)
    min_recall = models.FloatField(null=True)
    # Of latency, in milliseconds.
    target_p95 = models.PositiveIntegerField(default=1000)

    window = _InMinutes()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind"], name="one_objective")]

    @property
    def label(self) -> str:
        return ObjectiveKind(self.kind).label


class BurnPolicy(models.Model):
    """When the burning of any budget raises an alert."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="burn_policy")
    burn_rate_alert = models.FloatField(default=2.0)
    critical_burn_rate = models.FloatField(default=5.0)
    short_window_minutes = models.PositiveIntegerField(default=60)
    long_window_minutes = models.PositiveIntegerField(default=360)

    short_window = _InMinutes()
    long_window = _InMinutes()


class GateOverride(models.Model):
    """It holds the release gate open. The audit trail says who made it, and keeps earlier ones."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="gate_override")
    reason = models.TextField()
    since = models.DateTimeField(default=clock.now)
    until = models.DateTimeField()
