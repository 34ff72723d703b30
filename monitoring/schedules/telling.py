"""A check in words."""

from datetime import datetime

from django.utils.text import Truncator

from monitoring.models.schedules import Check
from monitoring.schedules.rating import Fall
from qrelsmith.wording import count_of

MOST_EXAMPLES = 10
JUDGED_DOWN = "The judged share has fallen too, so judging the holes may clear some topics."
_JUDGED_GONE = "Nearly nothing is judged any more. The wrong index, or changed ids, look the same."


def moment(at: datetime) -> str:
    return f"{at.day} {at:%b %Y, %H:%M} UTC"


def summary_of(check: Check) -> str:
    if check.fault or check.outage:
        return f"{'No check could be made' if check.fault else 'Outage'}. {check.problem}"
    if not (rated := check.good + check.bad + check.stale):
        return "No topic could be compared with a baseline."
    of_all = f"of {count_of(rated, 'topic')}"
    if check.is_stale:
        worse = f" Another {check.bad:,} fell for other reasons." * bool(check.bad)
        sunk = f", and push {check.stale:,} {of_all} under the floor" * bool(check.stale)
        gone = f" {_JUDGED_GONE}" * check.judged_gone
        return f"The golden set is stale: unjudged documents have come in{sunk}.{worse}{gone}"
    if check.bad:
        fell = f"Quality fell: Recall@{check.k} is under the floor for {check.bad:,} {of_all}."
        return fell + f" {JUDGED_DOWN}" * check.judged_down
    return f"Recall@{check.k} reaches the floor for {check.good:,} {of_all}."


def with_queries(check: Check) -> list[tuple[Fall, str]]:
    topics = check.schedule.project.topics.filter(key__in=[each["topic"] for each in check.fallen])
    queries = dict(topics.values_list("key", "query"))
    return [(fall, queries.get(fall["topic"], "")) for fall in check.fallen]


def examples_of(check: Check) -> list[str]:
    return [_line(fall, query, check.k) for fall, query in with_queries(check)[:MOST_EXAMPLES]]


def _line(fall: Fall, query: str, k: int) -> str:
    lost = ", ".join(
        f"{each['doc']} ({'gone' if each['now'] is None else 'now at ' + str(each['now'])})"
        for each in fall["lost"]
    )
    return (
        f"Topic {fall['topic']}"
        + f" “{Truncator(query).chars(100)}”" * bool(query)
        + f": Recall@{k} is {fall['recall']:.3f}, under its floor of {fall['floor']:.3f}."
        + f" It lost {lost}." * bool(lost)
        + " Unjudged documents have come in above." * fall["stale"]
    )
