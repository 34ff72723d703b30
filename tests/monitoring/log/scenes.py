from datetime import UTC, datetime, timedelta

from monitoring.log import logs, tallies
from projects.access import member_of

NOW = datetime(2025, 3, 31, 14, 7, tzinfo=UTC)
LOG = "monitoring/log/"


def ago(**span):
    return NOW - timedelta(**span)


def owner_of(campaign):
    return member_of(campaign.owner.user, campaign.slug)


def everything(member, **options):
    return tallies.tally(member.project, ago(days=790), ago(days=-700), **options)


def stored(member, *fields):
    return list(logs.queries_of(member.project).order_by("key").values_list(*fields))
