"""How many items of each status a project has, and how many judgments."""

from typing import Any

from judging.judgments import judgment_count
from pooling.items import count_by_status
from pooling.models import ItemStatus
from projects.access import Permission
from projects.jobs import JobKind
from projects.kept_figures import Figures
from projects.models import Lane, Project


def totals_of(project: Project) -> dict[str, Any]:
    return {"statuses": count_by_status(project.items.all()), "judgments": judgment_count(project)}


def before_counting(project: Project) -> dict[str, Any]:
    """1 for each status that is in use. What a person should do next goes by no more than that."""
    statuses = {each: int(project.items.filter(status=each).exists()) for each in ItemStatus.values}
    return {"statuses": statuses, "judgments": None}


TOTALS = Figures(
    JobKind("judging.count_totals", "Count the items", Permission.SEE_OUTCOMES, Lane.FIGURES),
    totals_of,
    before_counting,
)
