import uuid
from datetime import timedelta

from django.db import models

from judging.models import Release
from monitoring import clock
from pooling.models.endpoints import Endpoint
from projects.models import Project

RETENTION_DAYS = 400
STALE_SHARE = 0.05
NOTABLE_FALL, NEARLY_NOTHING = 0.9, 0.2
LATE_BY = timedelta(minutes=15)
"""How long after its time a slow check may come."""


class Ranking(models.Model):
    """A system's lists for the golden topics. Checks that got the same ones share it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="ranking_once")]


class Schedule(models.Model):
    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="schedules")
    name = models.CharField(max_length=60)
    endpoint = models.ForeignKey(Endpoint, models.SET_NULL, null=True, related_name="+")
    pushed = models.BooleanField(default=False)  # Tells it from one whose endpoint is gone.
    minutes = models.PositiveIntegerField(default=60)
    release = models.ForeignKey(Release, models.SET_NULL, null=True, related_name="+")  # Pinned.
    level = models.PositiveIntegerField(default=1)
    depth = models.PositiveIntegerField(default=100)
    retention_days = models.PositiveIntegerField(default=RETENTION_DAYS)
    counts_for_slos = models.BooleanField(default=True)
    paused = models.BooleanField(default=False)
    due = models.DateTimeField(default=clock.now, db_index=True)
    # When its last check came, or it was made or resumed. Silence is counted from here.
    heard = models.DateTimeField(default=clock.now)
    baseline = models.ForeignKey(Ranking, models.SET_NULL, null=True, related_name="+")
    baseline_name = models.TextField(blank=True)
    baseline_number = models.PositiveIntegerField(default=0)  # Rises with each new baseline.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="schedule_once")]

    @property
    def every(self) -> timedelta:
        return timedelta(minutes=self.minutes)


class Check(models.Model):
    """One look at a live system. It is never scored again."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="checks", db_index=False)
    at = models.DateTimeField(default=clock.now)
    outage = models.BooleanField(default=False)  # No query was answered.
    fault = models.BooleanField(default=False)  # Of the set-up, so it says nothing of the system.
    queries = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0)
    slow = models.PositiveIntegerField(default=0)  # Answers slower than the latency SLO allowed.
    latency = models.FloatField(null=True)  # The 95th percentile, in milliseconds.
    # What it was scored by. `topics` is the size of the golden set, and 0 if it was not scored.
    release = models.ForeignKey(Release, models.SET_NULL, null=True, related_name="+")
    k = models.PositiveIntegerField(default=0)
    level = models.PositiveIntegerField(default=1)
    topics = models.PositiveIntegerField(default=0)
    baseline_number = models.PositiveIntegerField(default=0)
    # Means at k, only where every topic was answered.
    recall = models.FloatField(null=True)
    mrr = models.FloatField(null=True)
    precision = models.FloatField(null=True)
    ndcg = models.FloatField(null=True)
    judged = models.FloatField(null=True)
    good = models.PositiveIntegerField(default=0)
    bad = models.PositiveIntegerField(default=0)
    stale = models.PositiveIntegerField(default=0)
    unrated = models.PositiveIntegerField(default=0)  # Answered, but the baseline lacks them.
    baseline_recall = models.FloatField(null=True)
    # Against the baseline, on the topics that both have.
    mrr_down = models.BooleanField(default=False)
    judged_down = models.BooleanField(default=False)
    judged_gone = models.BooleanField(default=False)
    digest = models.CharField(max_length=64, blank=True)
    ranking = models.ForeignKey(Ranking, models.SET_NULL, null=True, related_name="+")
    problem = models.TextField(blank=True)
    fallen = models.JSONField(default=list)  # The worst topics, each a `Fall`.

    class Meta:
        indexes = [models.Index(fields=["schedule", "at"], name="check_by_time")]

    @property
    def is_stale(self) -> bool:
        """Whether the golden set, more than the system, is what has fallen behind."""
        is_behind = self.stale_share >= STALE_SHARE or self.judged_down
        return is_behind and (self.stale > self.bad or not self.bad)

    @property
    def stale_share(self) -> float:
        return self.stale / max(self.good + self.bad + self.stale, 1)

    @property
    def state(self) -> str:
        states = {
            "fault": self.fault,
            "outage": self.outage,
            "stale": self.is_stale,
            "worse": self.bad,
            "partial": self.recall is None,
            "unrated": not self.good,
        }
        return next((state for state, holds in states.items() if holds), "good")


class Note(models.Model):
    """What was deployed, and when."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="notes", db_index=False)
    at = models.DateTimeField(default=clock.now)
    text = models.CharField(max_length=200)

    class Meta:
        indexes = [models.Index(fields=["project", "at"], name="note_by_time")]
