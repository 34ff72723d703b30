from dataclasses import asdict
from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pooling import models, pools
from projects.access import Permission
from projects.web.api import PAGING, Accepted, ProjectView, Shape, accepted, paged
from projects.web.confirming import PREVIEW, previewed
from workflows import pool_jobs
from workflows.inputs import PoolInput
from workflows.pool_changes import (
    CANCEL_POOL,
    CHANGE_OVERLAP,
    PAUSE_POOL,
    RESUME_POOL,
    NewOverlapInput,
    request_change,
)
from workflows.pool_choice import PoolChoice
from workflows.pool_consequences import consequences_of_cancelling, consequences_of_overlap
from workflows.pool_plan import plan_pool
from workflows.pool_preview import MOST_LISTED, preview_of

TAGS = ["Pools"]


class Pool(Shape):
    id = serializers.CharField(source="number")
    state = serializers.ChoiceField(models.PoolState.choices)
    choice = serializers.JSONField(help_text="What was asked for, with the seed.")
    runs = serializers.JSONField(
        help_text="The id, name, team and digest of each contributing run."
    )
    due = serializers.DateField(allow_null=True, help_text="The last day for judging it.")
    counts = serializers.SerializerMethodField()
    created = serializers.DateTimeField()

    def get_counts(self, pool: models.Pool) -> dict[str, int]:
        return self._counts[pool]

    @cached_property
    def _counts(self) -> dict[models.Pool, dict[str, int]]:
        shown: Any = self.parent.instance if self.parent else [self.instance]
        return pools.progress_of(shown)


class Preview(Shape):
    runs = serializers.ListField(child=serializers.CharField())
    topics = serializers.IntegerField()
    pairs = serializers.IntegerField(help_text="All that the contributors bring.")
    items = serializers.IntegerField(help_text="The pairs, or their chunks where they are split.")
    new_items = serializers.IntegerField()
    already_graded = serializers.IntegerField(help_text="By uploaded qrels, and so not queued.")
    largest_topic = serializers.IntegerField(help_text="Its number of items.")
    judgments = serializers.IntegerField(help_text="Those that this pool adds to the work.")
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


@extend_schema(tags=TAGS)
class Pools(ProjectView):
    rules = {"GET": Permission.POOL, "POST": Permission.POOL}

    @extend_schema(summary="List pools", parameters=PAGING, responses=paged(Pool))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(pools.pools_of(self.project), Pool)

    @extend_schema(
        summary="Make a pool",
        description="The job's result has `pool` (its id), `items` and `new_items`.",
        request=PoolInput,
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str) -> Response:
        return accepted(pool_jobs.request_pool(self.member, PoolChoice(**self.read(PoolInput))))


@extend_schema(tags=TAGS)
class PoolPreview(ProjectView):
    rules = {"POST": Permission.POOL}

    @extend_schema(summary="What a pool would hold and cost", request=PoolInput, responses=Preview)
    def post(self, request: Request, slug: str) -> Response:
        choice = PoolChoice(**self.read(PoolInput))
        preview = preview_of(self.project, plan_pool(self.project, choice))
        return Response({**asdict(preview), "seed": choice.seed})


@extend_schema(tags=TAGS)
class OnePool(ProjectView):
    rules = {"GET": Permission.POOL}

    @extend_schema(summary="A pool", operation_id="pool", responses=Pool)
    def get(self, request: Request, slug: str, id: int) -> Response:
        return Response(Pool(pools.find_pool(self.project, id)).data)


@extend_schema(tags=TAGS)
class CancelPool(ProjectView):
    rules = {"POST": Permission.POOL}
    previews = ("POST",)

    @extend_schema(
        summary="Drop the unjudged items that no other pool wants",
        parameters=[PREVIEW],
        request=None,
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str, id: int) -> Response:
        pool = pools.find_pool(self.project, id)
        if self.is_preview:
            return previewed(consequences_of_cancelling(pool))
        return accepted(request_change(CANCEL_POOL, self.member, pool))


@extend_schema(tags=TAGS)
class PausePool(ProjectView):
    rules = {"POST": Permission.POOL}

    @extend_schema(
        summary="Stop dealing what only this pool asks for", request=None, responses={202: Accepted}
    )
    def post(self, request: Request, slug: str, id: int) -> Response:
        return accepted(request_change(PAUSE_POOL, self.member, pools.find_pool(self.project, id)))


@extend_schema(tags=TAGS)
class ResumePool(ProjectView):
    rules = {"POST": Permission.POOL}

    @extend_schema(summary="Deal a paused pool again", request=None, responses={202: Accepted})
    def post(self, request: Request, slug: str, id: int) -> Response:
        return accepted(request_change(RESUME_POOL, self.member, pools.find_pool(self.project, id)))


@extend_schema(tags=TAGS)
class PoolOverlap(ProjectView):
    rules = {"PUT": Permission.POOL}
    previews = ("PUT",)

    @extend_schema(
        summary="Change how many judgments the pool's items get",
        parameters=[PREVIEW],
        request=NewOverlapInput,
        responses={202: Accepted},
    )
    def put(self, request: Request, slug: str, id: int) -> Response:
        pool, overlap = pools.find_pool(self.project, id), self.read(NewOverlapInput)
        if self.is_preview:
            return previewed(consequences_of_overlap(pool, overlap))
        return accepted(request_change(CHANGE_OVERLAP, self.member, pool, **overlap))
