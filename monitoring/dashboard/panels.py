"""The dashboard's charts, each under its title and its main figure."""

from collections.abc import Callable, Collection
from datetime import timedelta
from typing import Any, NamedTuple

from monitoring.alerts.patterns import Pattern
from monitoring.dashboard.figures import MEASURES, Figures, Step, share
from monitoring.dashboard.periods import HOUR
from monitoring.models.slos import ObjectiveKind as Kind
from monitoring.schedules.history import Point
from monitoring.slos.objectives import coverage_rule, policy_of
from monitoring.spans import in_words
from projects.web.templating import percent
from qrelsmith.charts.times import TimeAxis
from qrelsmith.charts.trends import Event, Reading, Target, Trend, time_plot

# These may stand for weeks while search is well, and would shade everything.
_NO_INCIDENT = (Pattern.DRIFT, Pattern.CONCEPT_DRIFT, Pattern.JUDGED_SHARE, Pattern.NO_CHECKS)


class Panel(NamedTuple):
    title: str
    figure: str
    caption: str
    chart: str
    """Empty, if the period has nothing to draw."""


def fine_percent(value: float | None) -> str:
    """Never 100% unless it is exactly that."""
    if value is None:
        return "\N{EN DASH}"
    return "100%" if value == 1 else f"{min(value, 0.9999):.2%}"


class Panels:
    def __init__(self, figures: Figures) -> None:
        self._figures, self._steps, self._traffic = figures, figures.steps, figures.traffic
        self._objectives = {each.objective.kind: each.objective for each in figures.standings}
        self._points = [step.checks for step in self._steps if step.checks]
        self._events = [
            Event(*event[:4])
            for event in figures.events
            if not (event.alert and event.alert.pattern in _NO_INCIDENT)
        ]

    def availability(self) -> Panel:
        trends = [
            self._logged("Logged queries", lambda step: step.traffic.availability),
            self._checked("Checks", lambda p: (share(p.queries - p.errors, p.queries), None)),
        ]
        value, asked, source = self._traffic.availability, self._traffic.queries, "logged queries"
        if not asked:
            asked, source = sum(point.queries for point in self._points), "queries sent by checks"
            value = share(asked - sum(point.errors for point in self._points), asked)
        caption = f"of {asked:,} {source}" if asked else ""
        options = {"written": "{:.2%}", "holding": (0.98, 1), **self._target(Kind.AVAILABILITY)}
        return self._panel("Availability", fine_percent(value), caption, trends, **options)

    def latency(self) -> Panel:
        traffic, check = self._traffic, self._figures.last_check
        if traffic.p95_ms is not None:
            trends = [
                self._logged("p95", lambda step: step.traffic.p95_ms),
                self._logged("p50", lambda step: step.traffic.p50_ms),
                self._logged("p99", lambda step: step.traffic.p99_ms),
            ]
            figure = f"{traffic.p95_ms:,g} ms"
            caption = f"p95; p50 is {traffic.p50_ms:,g}, p99 is {traffic.p99_ms:,g}"
        else:
            trends = [self._checked("p95 of checks", lambda point: (point.latency, None))]
            last = check.latency if check else None
            figure, caption = ("", "") if last is None else (f"{last:,.0f} ms", "p95, last check")
        objective = self._objectives.get(Kind.LATENCY)
        limits = [objective.target_p95] if objective else []
        targets = [Target(f"Target {limit:,} ms", limit) for limit in limits]
        return self._panel(
            "Latency", figure, caption, trends, written="{:,.1f} ms", targets=targets
        )

    def burn_rate(self) -> Panel:
        trends = []
        for kind in sorted(self._objectives, key=lambda kind: kind != Kind.COVERAGE):
            rates = (Reading(step.until, step.burn_rates[kind]) for step in self._steps)
            # A step between two checks is no gap.
            trends.append(Trend(Kind(kind).label, [r for r in rates if r.value is not None]))
        readings = filter(None, (each.hottest for each in self._figures.standings))
        figure = caption = ""
        if known := [each for each in readings if each.long_burn is not None]:
            worst = max(known, key=lambda each: each.long_burn or 0)
            figure = f"{worst.long_burn:,.1f}"
            caption = (
                f"at most, for {worst.objective.label.lower()} over {in_words(worst.long_window)}"
            )
        policy = policy_of(self._figures.project)
        marks = policy.burn_rate_alert, policy.critical_burn_rate
        targets = [Target("Alerts at {:g} and {:g}".format(*marks), mark) for mark in marks]
        return self._panel("Burn rate", figure, caption, trends, written="{:,.1f}", targets=targets)

    def quality(self) -> list[Panel]:
        """Recall, the judged share, and then the other measures."""
        check = self._figures.last_check
        k = (check and check.k) or coverage_rule(self._figures.project)[0]
        judged = check.judged if check else None
        told = "" if judged is None else percent(judged)
        caption = f"with {told} judged" if told else ""
        first, *others = (
            self._measure(name, f"{title}@{k}", _score(getattr(check, name, None)), caption)
            for name, title in MEASURES.items()
        )
        options = {"written": "{:.1%}", "holding": (0, 1)}
        caption = f"of the top {k} have a grade" if told else ""
        return [first, self._measure("judged", "Judged share", told, caption, **options), *others]

    def feedback(self) -> Panel:
        traffic, liked = self._traffic, self._traffic.satisfaction
        trends = [self._logged("Thumbs up", lambda step: step.traffic.satisfaction)]
        figure = "" if liked is None else percent(liked)
        caption = f"{traffic.up:,} up, {traffic.down:,} down" * bool(figure)
        options = {"written": "{:.0%}", "holding": (0, 1), **self._target(Kind.SATISFACTION)}
        return self._panel("Thumbs up", figure, caption, trends, **options)

    def volume(self) -> Panel:
        def hourly(step: Step) -> float | None:
            lasted = step.until - step.since
            # The first moments of a step say little of its rate.
            return step.traffic.queries * HOUR / lasted if 2 * lasted >= whole else None

        whole, count = self._figures.period.step, self._traffic.queries
        readings = self._logged("Queries an hour", hourly).readings
        first = next((place for place, step in enumerate(self._steps) if step.traffic.queries), 0)
        trends = [Trend("Queries an hour", readings[first:])] if count else []
        return self._panel(
            "Queries", f"{count:,}", "in all; the chart is per hour", trends, written="{:,.0f}"
        )

    def _measure(self, name: str, title: str, figure: str, caption: str, **options: Any) -> Panel:
        trend = self._checked(title, lambda point: (point.means[name], point.lowest[name]))
        return self._panel(title, figure, caption, [trend], **options)

    def _logged(self, name: str, read: Callable[[Step], float | None]) -> Trend:
        return Trend(name, [Reading(step.until, read(step)) for step in self._steps])

    def _checked(self, name: str, read: Callable[[Point], tuple[Any, Any]]) -> Trend:
        return Trend(name, [Reading(point.at, *read(point)) for point in self._points])

    def _target(self, kind: str) -> dict[str, list[Target]]:
        shares = [self._objectives[kind].target] if kind in self._objectives else []
        return {"targets": [Target(f"Target {100 * each:g}%", each) for each in shares]}

    def _panel(
        self, title: str, figure: str, caption: str, trends: Collection[Trend], **options: Any
    ) -> Panel:
        figures = self._figures
        drawn = [each for each in trends if any(r.value is not None for r in each.readings)]
        if not drawn:
            return Panel(title, figure, caption, "")
        every = figures.schedule.every if figures.schedule else timedelta()
        chart = time_plot(
            drawn,
            TimeAxis(figures.since, figures.until),
            label=f"{title} over {figures.period.words.lower()}. The download has the numbers.",
            gap=1.5 * every + figures.period.step,
            events=self._events,
            **options,
        )
        return Panel(title, figure, caption, chart)


def _score(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"
