"""What the API answers about allocations and progress."""

from rest_framework import serializers

from judging.staffing.outlook import Prospect, Timing
from judging.staffing.progress import Presence
from projects.web.api import Shape


def _names(**options: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)  # type: ignore[arg-type]


class Allocation(Shape):
    username = serializers.CharField()
    is_assessor = serializers.BooleanField(help_text="If not, their topics wait to be handed over.")
    topics = _names(help_text="Those given by id.")
    segments = _names()
    only_own = serializers.BooleanField()
    own_topics = serializers.IntegerField(help_text="By id and by segment together.")


class Allocated(Shape):
    changes = _names(help_text="What was done, in sentences.")
    short_topics = _names(help_text="All that now have too few people for their open items.")


class PersonProgress(Shape):
    username = serializers.CharField()
    presence = serializers.ChoiceField([each.value for each in Presence])
    done = serializers.IntegerField(source="activity.done", help_text="Without training or checks.")
    left = serializers.IntegerField(help_text="An item that several could take counts for each.")
    only_they = serializers.IntegerField(help_text="Those that cannot be finished without them.")
    last_active = serializers.DateTimeField(source="activity.last_active", allow_null=True)
    votes_a_day = serializers.FloatField(source="activity.pace")
    daily = serializers.ListField(
        source="activity.daily",
        child=serializers.IntegerField(),
        help_text="Votes on each of the last 14 days, and then today's.",
    )


class PoolProgress(Shape):
    id = serializers.CharField(source="pool.number")
    due = serializers.DateField(source="pool.due", allow_null=True)
    items = serializers.IntegerField(help_text="Without excluded ones.")
    settled = serializers.IntegerField()
    disputed = serializers.IntegerField()
    votes_left = serializers.IntegerField(source="outlook.votes_left")
    held_back = serializers.IntegerField(help_text="Those that wait for text or a paused pool.")
    prospect = serializers.ChoiceField(
        [each.value for each in Prospect],
        source="outlook.prospect",
        help_text="There are dates only when it is `under_way`.",
    )
    earliest = serializers.DateField(source="outlook.earliest", allow_null=True)
    expected = serializers.DateField(source="outlook.expected", allow_null=True)
    latest = serializers.DateField(source="outlook.latest", allow_null=True)
    timing = serializers.ChoiceField([each.value for each in Timing], allow_null=True)
    waits_for = _names(help_text="A bottleneck; or if it is `stalled`, those who could go on.")


class ProjectProgress(Shape):
    pools = PoolProgress(many=True)
    people = PersonProgress(many=True)
    short_topics = _names(help_text="Those with too few people for their open items.")


class TopicProgress(Shape):
    id = serializers.CharField(source="key")
    items = serializers.IntegerField()
    settled = serializers.IntegerField()
    disputed = serializers.IntegerField()
    votes_left = serializers.IntegerField()
    short_items = serializers.IntegerField(help_text="Those that its people cannot finish.")
    given_to = _names()
    votes_by = serializers.DictField(child=serializers.IntegerField())


class ImportedAssessor(Shape):
    id = serializers.CharField()
    name = serializers.CharField()
