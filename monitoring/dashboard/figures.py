"""The figures of a live system. The page, the API and Prometheus all take them from here."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, Self

from monitoring import clock
from monitoring.alerts.history import open_alerts
from monitoring.dashboard.events import Happened, events_of
from monitoring.dashboard.periods import PERIODS, Period
from monitoring.drift.latest import latest_reports
from monitoring.log import tallies
from monitoring.log.logs import log_of
from monitoring.log.tallies import Tally
from monitoring.models.alerts import Alert
from monitoring.models.drift import DriftReport
from monitoring.models.schedules import Check, Schedule
from monitoring.present import present_of
from monitoring.schedules import history
from monitoring.slos import budgets
from monitoring.slos.gate import Gate, gate_of
from projects.errors import Refusal
from projects.models import Project
from qrelsmith.errors import quoted

MEASURES = {"recall": "Recall", "mrr": "MRR", "precision": "Precision", "ndcg": "nDCG"}


class Traffic(NamedTuple):
    """Of logged queries. What is not known is None."""

    queries: int
    errors: int
    availability: float | None
    p50_ms: float | None
    p95_ms: float | None
    p99_ms: float | None
    up: int
    down: int
    satisfaction: float | None

    @classmethod
    def of(cls, tally: Tally) -> Self:
        p50, p95, p99 = map(tally.percentile, (50, 95, 99))
        answered = share(tally.queries - tally.errors, tally.queries)
        liked = share(tally.up, tally.up + tally.down)
        return cls(
            tally.queries, tally.errors, answered, p50, p95, p99, tally.up, tally.down, liked
        )


class Step(NamedTuple):
    since: datetime
    until: datetime
    traffic: Traffic
    checks: history.Point | None
    burn_rates: dict[str, float | None]


@dataclass(frozen=True)
class Figures:
    """Each is read when it is first asked for."""

    project: Project
    until: datetime
    period: Period
    schedules: list[Schedule]
    schedule: Schedule | None
    segment: str

    @property
    def since(self) -> datetime:
        return self.period.start(self.until)

    @cached_property
    def standings(self) -> list[budgets.Standing]:
        return budgets.standing(self.project)

    @cached_property
    def gate(self) -> Gate:
        return gate_of(self.project, self.standings)

    @cached_property
    def alerts(self) -> list[Alert]:
        return list(open_alerts(self.project))

    @property
    def real_alerts(self) -> list[Alert]:
        return [alert for alert in self.alerts if not alert.drill]

    @property
    def alert_count(self) -> int:
        return len(self.real_alerts)

    @cached_property
    def drift(self) -> list[DriftReport]:
        return latest_reports(self.project)

    @cached_property
    def last_check(self) -> Check | None:
        return last_check_of(self.schedule) if self.schedule else None

    @cached_property
    def traffic(self) -> Traffic:
        return Traffic.of(tallies.tally(self.project, self.since, self.until, segment=self.segment))

    @cached_property
    def segments(self) -> dict[str, Traffic]:
        found = tallies.by_segment(self.project, self.since, self.until)
        return {name: Traffic.of(tally) for name, tally in found.items()}

    @cached_property
    def events(self) -> list[Happened]:
        return events_of(self.project, self.schedule, self.since, self.until)

    @cached_property
    def steps(self) -> list[Step]:
        period = self.since, self.until, self.period.step
        points = {p.at: p for p in history.trend(self.schedule, *period)} if self.schedule else {}
        burns = {k: dict(rates) for k, rates in budgets.burn_series(self.project, *period).items()}
        steps = []
        for start, tally in tallies.series(self.project, *period, segment=self.segment):
            end = min(start + self.period.step, self.until)
            rates = {kind: by_start.get(start) for kind, by_start in burns.items()}
            steps.append(Step(start, end, Traffic.of(tally), points.get(end), rates))
        return steps


@contextmanager
def figures_of(
    project: Project, *, period: str = "7d", schedule: str = "", segment: str = ""
) -> Iterator[Figures]:
    """The clock stands still meanwhile, so that all figures are of one moment."""
    schedules = list(project.schedules.order_by("paused", "-counts_for_slos", "pk"))
    chosen = next((each for each in schedules if schedule in ("", each.name)), None)
    if schedule and chosen is None:
        raise Refusal(f"There is no schedule named {quoted(schedule)}.", field="schedule")
    if segment and segment not in log_of(project).segments:
        raise Refusal(f"The log has no segment {quoted(segment)}.", field="segment")
    with clock.held_at(now := present_of(project)):
        yield Figures(project, now, PERIODS[period], schedules, chosen, segment)


def last_check_of(schedule: Schedule) -> Check | None:
    return schedule.checks.select_related("release").order_by("at", "pk").last()


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
