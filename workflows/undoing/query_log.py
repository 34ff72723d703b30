"""Undoing the import of a query log."""

from django.db.models import Sum

from monitoring.log import forgetting, logs
from monitoring.models.log import LogSource
from projects.access import Member
from projects.models import Job
from qrelsmith.wording import count_of
from workflows.undoing.plans import Plan


def plan(by: Member, imported: Job) -> Plan:
    sources = LogSource.objects.filter(job=imported)
    days = logs.counts_of(by.project).filter(source__in=sources, segment="", grain=logs.DAY)
    count = days.aggregate(count=Sum("queries"))["count"]
    return Plan(
        lambda: forgetting.withdraw(by.project, sources),
        [
            count
            and f"The log and its counts lose {count_of(count, 'query', 'queries')}, even those "
            "that were sent again later."
        ],
        ["Its ratings of queries that came another way.", "Topics that were made from them."],
    )
