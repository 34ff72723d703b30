"""Turning training, qualifying and checks on and off."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from judging import leases
from judging.models import Assignment, Purpose, State
from judging.models.quality import Stage, Standing, Use
from judging.quality.accuracy import Marker, marker_for
from judging.quality.eligible import usable
from judging.quality.standing import Remarked, ensure_policy, free_leases, mark_everyone
from projects import audit
from projects.access import Member
from projects.errors import Conflict
from projects.models import Project
from qrelsmith.wording import count_of

SETTINGS = ("training", "qualifying_items", "check_rate", "pass_mark", "within_one", "min_checks")
_SWITCHES = {
    Purpose.TRAINING: "training",
    Purpose.QUALIFYING: "qualifying_items",
    Purpose.CHECK: "check_rate",
}


def settings_of(project: Project) -> dict[str, Any]:
    policy = marker_for(project).policy
    return {name: getattr(policy, name) for name in SETTINGS}


@transaction.atomic
def set_policy(by: Member, **settings: Any) -> Remarked:
    project, before = by.project, settings_of(by.project)
    changes = {name: value for name, value in settings.items() if value != before[name]}
    if not changes:
        return Remarked(0, 0)
    _require_possible(marker_for(project), changes)
    policy = ensure_policy(project)
    for name, value in changes.items():
        setattr(policy, name, value)
    if "check_rate" in changes:
        policy.rate_since = timezone.now()
    policy.save()
    turned_off = [purpose for purpose, name in _SWITCHES.items() if not getattr(policy, name)]
    leases.expire(project, leases.held(project).filter(purpose__in=turned_off))
    if any(changes.get(name) and not before[name] for name in ("training", "qualifying_items")):
        _send_newcomers_to_training(project)
    audit.record(project, by.user, "quality settings changed", **audit.changes(before, changes))
    return mark_everyone(project)


def manifest_entry(project: Project) -> dict[str, Any]:
    """For a release. The seed stays out: it would tell the places of checks yet to come."""
    # By the votes, since the job that moves them may run after the release's.
    left_out = Assignment.objects.filter(assessor=OuterRef("pk"), state=State.SET_ASIDE)
    aside = project.assessors.filter(Exists(left_out)).order_by("key")
    return settings_of(project) | {"set_aside": list(aside.values_list("key", flat=True))}


def _require_possible(marker: Marker, changes: dict[str, Any]) -> None:
    if changes.get("within_one") and len(marker.rubric.scale) < 3:
        message = "On a scale of two grades, every answer is within one of the right one."
        raise Conflict(message, field="within_one")
    if changes.get("training") and not usable(marker.in_force, Use.TRAINING).exists():
        raise Conflict("Add known answers for training first.", field="training")
    ready = usable(marker.in_force, Use.QUALIFYING).count()
    if changes.get("qualifying_items", 0) > ready:
        message = f"The project has {count_of(ready, 'known answer')} ready for qualifying."
        raise Conflict(f"{message} Add more first.", field="qualifying_items")


def _send_newcomers_to_training(project: Project) -> None:
    """Those who have not yet graded any work, nor been through a round."""
    graded = Assignment.objects.filter(assessor=OuterRef("pk"), grade__isnull=False)
    at_work = Exists(graded.filter(purpose__in=[Purpose.WORK, Purpose.CHECK]))
    standings = Standing.objects.filter(~at_work, assessor__project=project, stage=Stage.WORK)
    for standing in standings.filter(waived=False):
        if not standing.qualifying_round:
            standing.stage = Stage.TRAINING
            standing.save()
            free_leases(standing.assessor)
