"""A project's objectives as they are set, or as they are by default."""

from dataclasses import dataclass

from monitoring.models.slos import BurnPolicy, Objective, ObjectiveKind
from projects.models import Project

_TARGETS_AND_DAYS = {
    ObjectiveKind.AVAILABILITY: (0.99, 30),
    # With 0.99, one topic of a hundred that slips a rank for good would spend the whole budget.
    ObjectiveKind.COVERAGE: (0.95, 30),
    ObjectiveKind.LATENCY: (0.95, 7),
    ObjectiveKind.SATISFACTION: (0.7, 30),
}


@dataclass(frozen=True)
class Floor:
    """The Recall@k at which a topic is good."""

    baseline_share: float
    min_recall: float | None
    """If it is given, the baseline does not matter."""


def objectives_of(project: Project) -> dict[str, Objective]:
    """All four by kind, those that are switched off too."""
    stored = {objective.kind: objective for objective in project.objectives.all()}
    return {
        kind.value: stored.get(kind)
        or Objective(project=project, kind=kind.value, target=target, window_minutes=days * 1440)
        for kind, (target, days) in _TARGETS_AND_DAYS.items()
    }


def policy_of(project: Project) -> BurnPolicy:
    return BurnPolicy.objects.filter(project=project).first() or BurnPolicy(project_id=project.pk)


def coverage_rule(project: Project) -> tuple[int, Floor]:
    coverage = objectives_of(project)[ObjectiveKind.COVERAGE]
    return coverage.k, Floor(coverage.baseline_share, coverage.min_recall)


def slow_above_ms(project: Project) -> int:
    return objectives_of(project)[ObjectiveKind.LATENCY].target_p95
