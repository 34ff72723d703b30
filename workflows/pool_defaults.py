"""The depth and the contributors that a project's new pools begin with."""

from typing import Any, NamedTuple

from django.db import transaction

from pooling.coverage import DEFAULT_DEPTH
from pooling.models.pools import PoolDefaults
from pooling.runs import runs_of
from projects import audit
from projects.access import Member
from projects.models import Project
from qrelsmith.wording import some_of


class Usual(NamedTuple):
    found: dict[str, list[str]]
    """The `runs` and `releases` of a pool. Empty if the project has none of those named."""
    lacking: str
    """A sentence about the others."""


def defaults_of(project: Project) -> PoolDefaults:
    stored = PoolDefaults.objects.filter(project=project).first()
    return stored or PoolDefaults(project=project, depth=DEFAULT_DEPTH)


@transaction.atomic
def change_defaults(by: Member, **values: Any) -> None:
    defaults = defaults_of(by.project)
    if not (changes := audit.changes(vars(defaults), values)):
        return
    if "contributors" in changes:  # The trail names no runs.
        changes["contributors"] = len(values["contributors"])
    audit.record(by.project, by.user, "pool defaults changed", **changes)
    vars(defaults).update(values)
    defaults.save()


def usual_contributors(project: Project) -> Usual:
    if not (named := defaults_of(project).contributors):
        return Usual({}, "")
    runs = set(runs_of(project).values_list("name", flat=True))
    releases = set(project.releases.filter(withdrawn=None).values_list("name", flat=True))
    found = {
        "runs": [name for name in named if name in runs],
        "releases": [name for name in named if name in releases],
    }
    lacking = [name for name in named if name not in runs and name not in releases]
    told = f"Among the usual contributors, no run or release is called {some_of(lacking)} yet."
    return Usual(found if any(found.values()) else {}, told if lacking else "")
