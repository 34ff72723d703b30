import uuid
from datetime import datetime

from django.db import models
from django.db.models import Q

from monitoring import clock
from monitoring.alerts.patterns import Pattern, Severity
from projects.models import Project, User


class AlertSettings(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    retention_days = models.PositiveSmallIntegerField(default=400)


class Alert(models.Model):
    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="alerts")
    key = models.TextField()  # What is in trouble, as whoever reports it calls that.
    drill = models.BooleanField(default=False)
    pattern = models.CharField(max_length=20, choices=Pattern)
    # The worst finding.
    severity = models.CharField(max_length=10, choices=Severity)
    size = models.FloatField(default=0)
    title = models.TextField()
    summary = models.TextField()
    examples = models.JSONField(default=list)
    quotes_since = models.DateTimeField(null=True)  # See `Finding`.
    # The newest finding's summary.
    latest = models.TextField()
    opened = models.DateTimeField(default=clock.now)
    acknowledged = models.DateTimeField(null=True)
    resolved = models.DateTimeField(null=True)
    # It was resolved by hand, and its cause has not been seen to end.
    quiet_until = models.DateTimeField(null=True)
    first_step_taken = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "key"], condition=Q(resolved=None), name="one_unresolved_alert"
            )
        ]
        indexes = [models.Index(fields=["project", "resolved"], name="alert_by_end")]

    @property
    def state(self) -> str:
        return "resolved" if self.resolved else "acknowledged" if self.acknowledged else "open"

    @property
    def open_until(self) -> datetime:
        return self.resolved or clock.now()

    @property
    def events(self) -> "models.QuerySet[AlertEvent]":
        return self.timeline.select_related("by")

    @property
    def messages(self) -> "models.QuerySet[Delivery]":
        return self.deliveries.select_related("channel").order_by("pk")


class Happening(models.TextChoices):
    OPENED = "opened"
    ESCALATED = "escalated", "Became critical"
    SHARPENED = "sharpened", "Pattern changed"
    FIRST_STEP = "first_step", "First step"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"


class AlertEvent(models.Model):
    alert = models.ForeignKey(Alert, models.CASCADE, related_name="timeline")
    at = models.DateTimeField(default=clock.now)
    kind = models.CharField(max_length=20, choices=Happening)
    text = models.TextField(blank=True)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    note = models.TextField(blank=True)  # In their own words.

    class Meta:
        ordering = ["pk"]


class Channel(models.Model):
    class Kind(models.TextChoices):
        WEBHOOK = "webhook", "Signed webhook"
        SLACK = "slack", "Slack-compatible"
        MAIL = "mail", "Mail"

    class Least(models.TextChoices):
        WARNING = "warning", "Every alert"
        CRITICAL = "critical", "Critical alerts"
        NONE = "none", "No alerts"

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="channels")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=Kind)
    least_severity = models.CharField(max_length=10, choices=Least, default=Least.WARNING)
    origin = models.TextField(blank=True)  # All that is shown of its address.
    sealed = models.TextField(blank=True)  # Its address and signing secret, encrypted.
    # An erasure deletes the channel. A cascade would make moving load it after its runbooks.
    recipient = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # The newest try, of a message or a test.
    tried = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="channel_name")]


class Delivery(models.Model):
    """One message to one channel. It says what was so when it was written, however late it goes."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    alert = models.ForeignKey(Alert, models.CASCADE, related_name="deliveries")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    event = models.CharField(max_length=20, choices=Happening)
    severity = models.CharField(max_length=10, choices=Severity)
    pattern = models.CharField(max_length=20, choices=Pattern)
    title = models.TextField()
    summary = models.TextField()
    created = models.DateTimeField(default=clock.now)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    due = models.DateTimeField(default=clock.now)
    tries = models.PositiveSmallIntegerField(default=0)
    tried = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["alert", "channel", "event"], name="told_once")
        ]
        indexes = [models.Index(fields=["channel", "state"], name="delivery_by_state")]


class Runbook(models.Model):
    """A project has a row only for a runbook that it has changed."""

    class Step(models.TextChoices):
        NONE = "none", "None"
        QUEUE_HOLES = "queue_holes", "Queue the holes for judging"
        WEBHOOK = "webhook", "Call a webhook"

    project = models.ForeignKey(Project, models.CASCADE, related_name="runbooks")
    pattern = models.CharField(max_length=20, choices=Pattern)
    text = models.TextField(blank=True)  # Blank for the default, which may improve.
    first_step = models.CharField(max_length=20, choices=Step, default=Step.NONE)
    channel = models.ForeignKey(Channel, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "pattern"], name="one_runbook")]
