from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pooling import batches, models, pools
from projects.access import Permission
from projects.web.api import PAGING, Accepted, ProjectView, Shape, accepted, paged
from projects.web.confirming import PREVIEW, previewed
from workflows import pool_jobs
from workflows.inputs import PoolInput
from workflows.pool_batches import consequences_of_stopping, request_next_batch, request_stop
from workflows.pool_changes import (
    CANCEL_POOL,
    CHANGE_OVERLAP,
    PAUSE_POOL,
    RESUME_POOL,
    NewOverlapInput,
    request_change,
)
from workflows.pool_consequences import consequences_of_cancelling, consequences_of_overlap
from workflows.pool_preview import choice_from

TAGS = ["Pools"]


class PoolBudget(Shape):
    judgments = serializers.IntegerField(source="choice.budget", allow_null=True)
    spent = serializers.IntegerField(help_text="Judgments that are made, or only asked for.")
    left = serializers.IntegerField(allow_null=True)
    batch = serializers.IntegerField(help_text="The latest, from 1.")
    goes_on = serializers.BooleanField(help_text="Whether it will pick another batch.")
    waits_for = serializers.SerializerMethodField(
        help_text="`judgments` or `text`, if they keep it from that. Otherwise empty."
    )
    stopped = serializers.CharField(help_text="Why no batch follows.")

    def get_waits_for(self, pool: models.Pool) -> str:
        return batches.waits_for(pool)


class Pool(Shape):
    id = serializers.CharField(source="number")
    state = serializers.ChoiceField(models.PoolState.choices)
    choice = serializers.JSONField(help_text="What was asked for, with the seed.")
    runs = serializers.JSONField(
        help_text="The id, name, team and digest of each contributing run."
    )
    due = serializers.DateField(allow_null=True, help_text="The last day for judging it.")
    counts = serializers.SerializerMethodField()
    strategy = serializers.CharField(allow_null=True, help_text="Null if it was picked by hand.")
    budget = serializers.SerializerMethodField(help_text="Null for a whole depth, or by hand.")
    created = serializers.DateTimeField()

    def get_counts(self, pool: models.Pool) -> dict[str, int]:
        return self._counts[pool]

    @extend_schema_field(PoolBudget(allow_null=True))
    def get_budget(self, pool: models.Pool) -> Any:
        return PoolBudget(pool).data if pool.batch else None

    @cached_property
    def _counts(self) -> dict[models.Pool, dict[str, int]]:
        shown: Any = self.parent.instance if self.parent else [self.instance]
        return pools.progress_of(shown)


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
        choice = choice_from(self.project, self.read(PoolInput))
        return accepted(pool_jobs.request_pool(self.member, choice))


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
class NextBatch(ProjectView):
    rules = {"POST": Permission.POOL}

    @extend_schema(
        summary="Pick the next batch now, though the last is not all judged",
        request=None,
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str, id: int) -> Response:
        return accepted(request_next_batch(self.member, pools.find_pool(self.project, id)))


@extend_schema(tags=TAGS)
class StopPool(ProjectView):
    rules = {"POST": Permission.POOL}
    previews = ("POST",)

    @extend_schema(
        summary="Pick no more batches, and keep what is queued",
        parameters=[PREVIEW],
        request=None,
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str, id: int) -> Response:
        pool = pools.find_pool(self.project, id)
        if self.is_preview:
            return previewed(consequences_of_stopping(pool))
        return accepted(request_stop(self.member, pool))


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
