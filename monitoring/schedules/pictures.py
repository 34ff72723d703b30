"""A schedule's recent history as a chart."""

from datetime import timedelta

from markupsafe import Markup

from monitoring.models.schedules import Schedule
from monitoring.present import present_of
from monitoring.schedules import history
from qrelsmith.charts.times import TimeAxis
from qrelsmith.charts.trends import Event, Reading, Trend, time_plot

_CHECKS_SHOWN, _STEPS = 720, 180
_CURVES = {"recall": "Recall", "mrr": "MRR", "judged": "Judged share"}


def recent_trend(schedule: Schedule) -> Markup | None:
    """Of about a month of hourly checks. None until there are two."""
    times = list(schedule.checks.order_by("-at").values_list("at", flat=True)[:_CHECKS_SHOWN])
    if len(times) < 2:
        return None
    until = max(times[0], present_of(schedule.project)) if not schedule.paused else times[0]
    step = max((until - times[-1]) / _STEPS, timedelta(seconds=1))
    since = times[-1] - step
    points = history.trend(schedule, since, until, step)
    trends = [
        Trend(label, [Reading(each.at, each.means[name], each.lowest[name]) for each in points])
        for name, label in _CURVES.items()
    ]
    events = [Event("outage", "Outage", each.at - step, each.at) for each in points if each.outages]
    events += [
        Event("note" if mark.kind == "deploy" else "release", mark.text, mark.at)
        for mark in history.marks(schedule, since, until)
    ]
    return time_plot(
        trends,
        TimeAxis(since, until),
        label="Recall, MRR and the judged share of each check",
        gap=2 * (schedule.every + step),
        events=events,
    )
