"""The order in which a team wants its runs pooled."""

from pooling.models import Run
from pooling.submissions import entrant_of
from projects.database import update_rows
from projects.errors import Refusal
from qrelsmith.wording import count_of


def in_order_with(run: Run) -> list[Run]:
    own = run.project.runs.filter(entrant_of(run).runs)
    return list(own.only("project", "priority").order_by("priority", "pk"))


def priority_of(run: Run) -> int:
    return in_order_with(run).index(run) + 1


def move(run: Run, priority: int) -> None:
    """To a stated place and not by a step, so that a double click moves it once."""
    runs = in_order_with(run)
    if priority > len(runs):
        message = f"There is no priority {priority:,} among {count_of(len(runs), 'run')}."
        raise Refusal(message, field="priority")
    runs.insert(priority - 1, runs.pop(runs.index(run)))
    for place, each in enumerate(runs, 1):
        each.priority = place
    update_rows(runs, ["priority"])
    run.priority = priority


def last_priority(run: Run) -> int:
    """The stored value that puts a run after all that there are."""
    return 1 + max(run.project.runs.values_list("priority", flat=True), default=0)
