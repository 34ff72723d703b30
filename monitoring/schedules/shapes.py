from typing import Any

from rest_framework import serializers

from monitoring.schedules.inputs import ScheduleInput
from monitoring.schedules.schedules import settings_of
from monitoring.schedules.status import Status
from monitoring.schedules.telling import summary_of
from projects.web.api import Shape


def _mean(help_text: str) -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=help_text)


class ScheduledCheck(Shape):
    id = serializers.UUIDField(source="public_id")
    at = serializers.DateTimeField()
    state = serializers.CharField(help_text="good, worse, stale, partial, unrated, outage or fault")
    summary = serializers.SerializerMethodField()
    problem = serializers.CharField()
    release = serializers.CharField(source="release.name", allow_null=True)
    k = serializers.IntegerField()
    level = serializers.IntegerField()
    topics = serializers.IntegerField(help_text="In the golden set. 0 if it was not scored.")
    recall = _mean("Like the next four: at k, and null unless every topic was answered.")
    mrr = _mean("The reciprocal rank of the first relevant document.")
    precision = _mean("The share of the top k that is relevant.")
    ndcg = _mean("With grades as gains, whatever the level.")
    judged = _mean("The share of the top k that has a grade.")
    baseline_recall = _mean("Under the same release and k.")
    good = serializers.IntegerField()
    bad = serializers.IntegerField()
    stale = serializers.IntegerField()
    unrated = serializers.IntegerField(help_text="Topics that the baseline lacks.")
    queries = serializers.IntegerField(help_text="0 for a pushed run.")
    errors = serializers.IntegerField()  # type: ignore[assignment]
    p95_ms = serializers.FloatField(source="latency", allow_null=True)

    def get_summary(self, check: Any) -> str:
        return summary_of(check)


class LostDocument(Shape):
    doc = serializers.CharField()
    was = serializers.IntegerField(help_text="Its rank in the baseline.")
    now = serializers.IntegerField(allow_null=True, help_text="Null if it is not in the list.")


class FallenTopic(Shape):
    topic = serializers.CharField()
    stale = serializers.BooleanField()
    recall = serializers.FloatField()
    floor = serializers.FloatField()
    baseline = serializers.FloatField(allow_null=True)
    lost = LostDocument(many=True)
    unjudged = serializers.ListField(child=serializers.CharField())


class ScheduledCheckInFull(ScheduledCheck):
    fallen = FallenTopic(many=True, help_text="The 50 worst topics under their floor.")


class CheckSchedule(ScheduleInput):
    id = serializers.UUIDField()
    endpoint = serializers.CharField(allow_null=True, help_text="Null once it has been removed.")  # type: ignore[assignment]
    baseline = serializers.CharField(help_text="Empty until there is one.")
    trouble = serializers.CharField(help_text="Why it is not being checked, if it is not.")
    due = serializers.DateTimeField(allow_null=True)
    last_check = ScheduledCheck(allow_null=True)

    def to_representation(self, status: Status) -> dict[str, Any]:
        schedule = status.schedule
        return {
            "id": schedule.public_id,
            **settings_of(schedule),
            "baseline": schedule.baseline_name,
            "trouble": status.trouble,
            "due": None if schedule.pushed or schedule.paused else schedule.due,
            "last_check": status.last and ScheduledCheck(status.last).data,
        }


class DeployNote(Shape):
    id = serializers.UUIDField(source="public_id")
    at = serializers.DateTimeField()
    text = serializers.CharField()
