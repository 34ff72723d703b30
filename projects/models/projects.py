import secrets

from django.db import models

from projects.models.accounts import User


def new_seed() -> int:
    return secrets.randbelow(2**31)


class OnTie(models.TextChoices):
    ADJUDICATE = "adjudicate", "Send it to an adjudicator"
    EXTRA_VOTE = "extra_vote", "Ask one more assessor"
    LOWER = "lower", "Take the lower median"


class Consensus(models.TextChoices):
    MAJORITY = "majority", "Majority: every vote counts the same"
    DAWID_SKENE = "dawid_skene", "Dawid-Skene: by how each assessor tends to err"


class AgreementMetric(models.TextChoices):
    ALPHA = "krippendorffs_alpha", "Ordinal alpha"
    COHEN = "cohens_kappa", "Cohen's kappa"
    WEIGHTED = "weighted_kappa", "Quadratic weighted kappa"


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    users = models.TextField(blank=True)
    task = models.TextField(blank=True)
    relevance = models.TextField(blank=True)
    disagreement_threshold = models.FloatField(default=0.2)
    consensus = models.CharField(max_length=20, choices=Consensus, default=Consensus.MAJORITY)
    on_tie = models.CharField(max_length=20, choices=OnTie, default=OnTie.ADJUDICATE)
    min_agreement = models.FloatField(default=0.75)
    agreement_metric = models.CharField(
        max_length=20, choices=AgreementMetric, default=AgreementMetric.ALPHA
    )
    strict = models.BooleanField(default=False)
    teams_see_each_other = models.BooleanField(default=True)
    test_sealed = models.BooleanField(default=False)
    # How the topics got their split and their folds: the method, and its seed, day or file.
    split_origin = models.JSONField(null=True)
    folds_origin = models.JSONField(null=True)
    daily_cap = models.PositiveIntegerField(null=True)  # Answers by one person in a UTC day.
    break_minutes = models.PositiveIntegerField(null=True)
    consent_terms = models.TextField(blank=True)  # If there are any, assessors must agree first.
    # Orders the queue. It is never sent to an assessor.
    seed = models.BigIntegerField(default=new_seed)
    created = models.DateTimeField(auto_now_add=True)
    deleted = models.BooleanField(default=False)  # Nobody is in it, and a job clears it away.

    @property
    def states_purpose(self) -> bool:
        return bool(self.users and self.task and self.relevance)


class Role(models.TextChoices):
    OWNER = "owner"
    RESEARCHER = "researcher"
    ADJUDICATOR = "adjudicator"
    ASSESSOR = "assessor"


class Membership(models.Model):
    """One role of one person."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user", "role"], name="role_held_once")
        ]


class Team(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=100)
    people = models.ManyToManyField(User, related_name="teams")  # In one team of a project each.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="team_name_once")]


class AuditEvent(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="audit_events")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    erased_actor = models.CharField(max_length=20, blank=True)  # What stands for their name.
    action = models.CharField(max_length=50)
    detail = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def actor_name(self) -> str | None:
        return self.actor.username if self.actor else self.erased_actor or None

    @property
    def readable_detail(self) -> dict[str, object]:
        return {name: _as_change(value) for name, value in self.detail.items()}


def _as_change(value: object) -> object:
    if not isinstance(value, dict) or value.keys() != {"from", "to"}:
        return value
    return f"from {_as_setting(value['from'])} to {_as_setting(value['to'])}"


def _as_setting(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if value in (None, "", []):
        return "none"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
