import uuid
from datetime import timedelta

from django.db import models

from monitoring import clock
from projects.models import Project

_DAY = 24 * 60


class DriftKind(models.TextChoices):
    COVARIATE = "covariate"
    REPRESENTATION = "representation"
    CONCEPT = "concept"


class Calibration(models.TextChoices):
    FIXED = "fixed", "Fixed"
    BOOTSTRAP = "bootstrap", "Calibrated by bootstrap"


class DriftState(models.TextChoices):
    STEADY = "steady", "Steady"
    POSSIBLE = "possible", "Possible drift"  # Significant, but not enough for an alert.
    DRIFT = "drift", "Drift"
    ACCEPTED = "accepted", "Accepted as normal"
    TOO_LITTLE = "too_little_data", "Too little data"


class _Minutes:
    """A column of minutes as a timedelta, which archives could not hold."""

    def __set_name__(self, _: type, name: str) -> None:
        self._column = f"{name}_minutes"

    def __get__(self, row: object, _: type) -> timedelta:
        return timedelta(minutes=getattr(row, self._column))

    def __set__(self, row: object, span: timedelta) -> None:
        setattr(row, self._column, span // timedelta(minutes=1))


class DriftSettings(models.Model):
    """How one kind of drift is watched. Each kind reads only the fields of its own input."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="drift_settings")
    kind = models.CharField(max_length=20, choices=DriftKind)
    enabled = models.BooleanField(default=True)
    alert_on_drift = models.BooleanField(default=True)
    threshold = models.FloatField(default=0.01)
    reference_window_minutes = models.PositiveIntegerField(default=30 * _DAY)
    window_minutes = models.PositiveIntegerField(default=_DAY)
    calibration = models.CharField(max_length=10, choices=Calibration, default=Calibration.FIXED)
    online = models.BooleanField(default=True)
    expected_run_time_minutes = models.PositiveIntegerField(default=30 * _DAY)
    features = models.JSONField(default=list)  # Empty for all.
    local_model = models.CharField(max_length=200, blank=True)
    retrain_interval_minutes = models.PositiveIntegerField(default=14 * _DAY)
    due = models.DateTimeField(null=True)  # The next check. Null: at once.
    confirmed = models.DateTimeField(null=True)  # When an online alarm was last checked.
    normal_since = models.DateTimeField(null=True)  # Nothing earlier serves as a reference.

    reference_window = _Minutes()
    window = _Minutes()
    expected_run_time = _Minutes()
    retrain_interval = _Minutes()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind"], name="drift_kind_once")]


class DriftReport(models.Model):
    """One check. It holds no query's text: `monitoring.drift.quotes` finds that in the log."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="drift_reports")
    kind = models.CharField(max_length=20, choices=DriftKind)
    at = models.DateTimeField(default=clock.now)
    since = models.DateTimeField()  # The recent window is from then until `at`.
    state = models.CharField(max_length=20, choices=DriftState)
    online = models.BooleanField(default=False)  # The online detector asked for it.
    drill = models.BooleanField(default=False)
    summary = models.TextField()
    account = models.JSONField(default=dict)  # See `monitoring.drift.shapes.DriftAccount`.

    class Meta:
        indexes = [models.Index(fields=["project", "kind", "at"], name="drift_report_by_time")]


class OnlineDetector(models.Model):
    """It can be made again from the log at any time."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=DriftKind)
    calibrated = models.DateTimeField()
    detector = models.BinaryField()
    progress = models.BinaryField()
    fed_until = models.DateTimeField()
    steps = models.PositiveIntegerField(default=0)
    alarmed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind"], name="detector_once")]


class CachedEmbedding(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=32)  # Of the local model's name and the query.
    vector = models.BinaryField()
    asked = models.DateTimeField()  # When the query was, so that it goes when the log's does.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="embedded_once")]
        indexes = [models.Index(fields=["project", "asked"], name="embedding_by_time")]
