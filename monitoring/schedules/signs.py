"""What the latest checks show, from which an alert's pattern is told."""

from dataclasses import dataclass

from monitoring.models.schedules import Check, Schedule
from monitoring.schedules.rating import Fall
from projects.models import Project

MOST_EXAMPLES = 10


@dataclass(frozen=True)
class Signs:
    recall_down: bool
    mrr_down: bool
    stale: bool
    outage: bool
    examples: list[str]
    """The topics that fell furthest, a line each."""


def signs_of(project: Project) -> Signs:
    """Of the schedules that count for SLOs. Quality is as it was last seen, before any outage."""
    schedules = list(project.schedules.filter(counts_for_slos=True, paused=False))
    latest = [each.checks.filter(fault=False).order_by("at", "pk").last() for each in schedules]
    scored = list(filter(None, map(last_scored, schedules)))
    worse = [check for check in scored if check.bad and not check.is_stale]
    return Signs(
        recall_down=bool(worse),
        mrr_down=any(check.mrr_down for check in worse),
        stale=any(check.is_stale for check in scored),
        outage=any(check and check.outage for check in latest),
        examples=[line for check in worse or scored for line in examples_of(check)][:MOST_EXAMPLES],
    )


def last_scored(schedule: Schedule) -> Check | None:
    return schedule.checks.filter(outage=False, fault=False).order_by("at", "pk").last()


def examples_of(check: Check) -> list[str]:
    falls: list[Fall] = check.fallen[:MOST_EXAMPLES]
    topics = check.schedule.project.topics.filter(key__in=[fall["topic"] for fall in falls])
    queries = dict(topics.values_list("key", "query"))
    return [_line(fall, queries.get(fall["topic"], ""), check.k) for fall in falls]


def _line(fall: Fall, query: str, k: int) -> str:
    lost = ", ".join(
        f"{each['doc']} ({'gone' if each['now'] is None else 'now at ' + str(each['now'])})"
        for each in fall["lost"]
    )
    return (
        f"Topic {fall['topic']}"
        + f" “{query[:100]}”" * bool(query)
        + f": Recall@{k} is {fall['recall']:.3f}, under its floor of {fall['floor']:.3f}."
        + f" It lost {lost}." * bool(lost)
        + " Unjudged documents have come in above." * fall["stale"]
    )
