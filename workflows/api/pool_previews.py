from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Permission
from projects.web.api import ProjectView, Shape
from qrelsmith.selection.likeness import NEAR, TOP
from workflows.api.pools import TAGS
from workflows.inputs import PoolInput
from workflows.pool_makeup import ASSUMED_SPREAD, makeup_of
from workflows.pool_plan import plan_pool
from workflows.pool_preview import MOST_LISTED, choice_from, preview_of


class Preview(Shape):
    runs = serializers.ListField(child=serializers.CharField())
    topics = serializers.IntegerField()
    pairs = serializers.IntegerField(help_text="All that the contributors bring.")
    items = serializers.IntegerField(help_text="The pairs, or their chunks where they are split.")
    new_items = serializers.IntegerField()
    already_graded = serializers.IntegerField(help_text="By uploaded qrels, and so not queued.")
    largest_topic = serializers.IntegerField(help_text="Its number of items.")
    judgments = serializers.IntegerField(help_text="Those that this pool adds to the work.")
    budget = serializers.IntegerField(allow_null=True, help_text="In judgments.")
    in_batches = serializers.BooleanField(
        help_text="If so, items are those of the first batch, and judgments the most in all."
    )
    seconds_per_judgment = serializers.FloatField()
    pace_is_measured = serializers.BooleanField(help_text="In this project, rather than assumed.")
    hours = serializers.FloatField()
    assessors = serializers.IntegerField()
    items_without_text = serializers.IntegerField()
    documents_without_text = serializers.IntegerField()
    lacking_text = serializers.ListField(
        child=serializers.CharField(), help_text=f"The first {MOST_LISTED:,} of their ids."
    )
    documents_to_fetch = serializers.IntegerField(help_text="From the project's corpus.")
    warnings = serializers.ListField(child=serializers.CharField())
    seed = serializers.IntegerField(help_text="Send it with the pool to get this very draw.")


class PoolAtDepth(Shape):
    depth = serializers.IntegerField()
    pairs = serializers.IntegerField()
    to_judge = serializers.IntegerField(help_text="Those that are neither graded nor queued.")


class PoolOption(Shape):
    topic_count = serializers.IntegerField()
    depth = serializers.IntegerField(help_text="The deepest whole rank that is paid for.")
    to_judge = serializers.IntegerField()
    top_judged = serializers.FloatField(help_text=f"The share of the runs' top {TOP}.")
    smallest_difference = serializers.FloatField(
        allow_null=True,
        help_text="That a paired t test finds four times in five, if the differences between two "
        f"runs have a standard deviation of {ASSUMED_SPREAD} over topics.",
    )
    is_chosen = serializers.BooleanField()


class PoolShare(Shape):
    team = serializers.CharField(help_text="Or the name of a run that has no team.")
    runs = serializers.IntegerField()
    pairs = serializers.IntegerField(help_text="Of the pool's, those in its top `share_depth`.")
    share = serializers.FloatField()
    alone = serializers.IntegerField(help_text="Those that no other team brings.")


class NearCopy(Shape):
    run = serializers.CharField()
    of = serializers.CharField()
    likeness = serializers.FloatField(help_text=f"The share of their top {TOP}: {NEAR} or more.")


class PoolMakeup(Shape):
    by_depth = PoolAtDepth(many=True)
    affordable = serializers.IntegerField(help_text="The pairs that each option may queue.")
    options = PoolOption(many=True, help_text="To take one, send its `topic_count` and `depth`.")
    share_depth = serializers.IntegerField()
    teams = PoolShare(many=True)
    near_copies = NearCopy(many=True)
    runs_without_copies = serializers.ListField(child=serializers.CharField())
    seed = serializers.IntegerField(help_text="Send it with the pool to get these very topics.")


@extend_schema(tags=TAGS)
class PoolPreview(ProjectView):
    rules = {"POST": Permission.POOL}

    @extend_schema(summary="What a pool would hold and cost", request=PoolInput, responses=Preview)
    def post(self, request: Request, slug: str) -> Response:
        choice = choice_from(self.project, self.read(PoolInput))
        preview = preview_of(self.project, plan_pool(self.project, choice))
        return Response({**asdict(preview), "seed": choice.seed})


@extend_schema(tags=TAGS)
class PoolMakeupPreview(ProjectView):
    rules = {"POST": Permission.POOL}

    @extend_schema(
        summary="A pool's size by depth, its teams' shares, and its near copies",
        request=PoolInput,
        responses=PoolMakeup,
    )
    def post(self, request: Request, slug: str) -> Response:
        choice = choice_from(self.project, self.read(PoolInput))
        found = makeup_of(self.project, choice, plan_pool(self.project, choice))
        return Response(PoolMakeup(found).data)
