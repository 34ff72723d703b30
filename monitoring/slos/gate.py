"""The release gate, which a deploy pipeline asks. It is closed while any budget is spent."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from math import inf

from django.db.models import Max

from monitoring import clock
from monitoring.models.slos import GateOverride
from monitoring.schedules.signs import golden_set_is_stale
from monitoring.slos import budgets
from monitoring.slos.budgets import HOUR, ObjectiveState, Reading, Standing
from monitoring.slos.wording import bad_of
from monitoring.spans import in_words
from projects import audit
from projects.access import Member
from projects.models import Project
from projects.topic_turns import beside_judging
from qrelsmith.stats.error_budget import steps_to_recover


@dataclass(frozen=True)
class Gate:
    project: Project
    standings: list[Standing]
    override: GateOverride | None

    @property
    def open(self) -> bool:
        return self.override is not None or not self._spent

    @property
    def reasons(self) -> list[str]:
        """Why it is closed, or would be without the override."""
        return [
            f"{each.objective.label}: the budget is spent. In {in_words(each.objective.window)}, "
            f"{bad_of(each.objective, each.budget.counts)} in {each.source.name}, "
            f"and the target allows {int(each.budget.allowed):,}."
            for each in self._spent
        ]

    @cached_property
    def reopens(self) -> datetime | None:
        """When no budget will be spent, if nothing bad is observed until then."""
        return max(map(_recovery_of, self._spent), default=None)

    @cached_property
    def warnings(self) -> list[str]:
        """What does not close the gate, and yet is good to know before a deploy."""
        told = [warning for each in self.standings for warning in _warnings_of(each)]
        if not self.standings:
            told.append("Every objective is switched off, so nothing can close the gate.")
        if golden_set_is_stale(self.project):
            told.append("The golden set is stale: coverage leaves out topics with new documents.")
        return told

    @property
    def detail(self) -> str:
        if self.override:
            return f"The gate is held open by an override until {_time(self.override.until)}."
        if self.reopens is None:
            return "The gate is open: no budget is spent."
        later = f"If all stays well, it reopens by {_time(self.reopens)}."
        return " ".join(["The gate is closed.", *self.reasons, later])

    @property
    def _spent(self) -> list[Reading]:
        return [each for one in self.standings for each in one.readings if each.budget.is_spent]


def gate_of(project: Project, standings: list[Standing] | None = None) -> Gate:
    standings = budgets.standing(project) if standings is None else standings
    return Gate(project, standings, _override_of(project))


def override_gate(by: Member, *, reason: str, lasts: timedelta) -> None:
    """It takes the place of any other."""
    now = clock.now()
    held = {"reason": reason, "since": now, "until": now + lasts}
    spent = [
        each.objective.kind
        for each in budgets.standing(by.project)
        if each.state == ObjectiveState.SPENT
    ]
    with beside_judging():
        GateOverride.objects.update_or_create(project=by.project, defaults=held)
        detail = {"reason": reason, "until": _time(now + lasts), "budgets_spent": spent or "none"}
        audit.record(by.project, by.user, "gate overridden", **detail)


def end_override(by: Member) -> None:
    with beside_judging():
        if override := _override_of(by.project):
            override.delete()
            audit.record(by.project, by.user, "override ended", reason=override.reason)


def _override_of(project: Project) -> GateOverride | None:
    return GateOverride.objects.filter(project=project, until__gt=clock.now()).first()


def _recovery_of(reading: Reading) -> datetime:
    hours, top_pace = list(reading.hours.values()), inf
    if (schedule := reading.source.schedule) and not schedule.pushed:
        # Checks asked for by hand, as in an incident, say nothing of the days to come.
        sent = schedule.checks.aggregate(most=Max("queries"))["most"]
        top_pace = sent * (HOUR / schedule.every) or inf
    steps = steps_to_recover(hours, reading.objective.target, top_pace=top_pace)
    return min(reading.hours) + reading.objective.window + max(steps, 1) * HOUR


def _warnings_of(standing: Standing) -> list[str]:
    label, hottest = standing.objective.label, standing.hottest
    if hottest is None:
        return [f"{label}: there are no observations."]
    told = [
        f"{label}: {each.source.name} has had no observations for {in_words(each.long_window)}."
        for each in standing.readings
        if each.long_burn is None
    ]
    if standing.is_burning:
        told.append(f"{label}: the burn rate is {hottest.long_burn:,.1f}.")
    elif standing.state == ObjectiveState.TOO_FEW:
        told.append(f"{label}: the target is missed, on too few observations to rule out chance.")
    return told


def _time(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
