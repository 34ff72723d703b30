from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Permission
from projects.web.api import PAGING, Accepted, ProjectView, accepted, paged, validated
from projects.web.confirming import PREVIEW
from qrelsmith.measures import parse_measure
from workflows.api import pools
from workflows.pool_jobs import request_pool_once
from workflows.upkeep import drift_asking, inputs, repooling, reuse, shapes
from workflows.upkeep.diff_boards import leaderboards_of
from workflows.upkeep.diff_lines import Lines, Rows
from workflows.upkeep.diffs import diff_of
from workflows.upkeep.drift_report import report_on

_RELEASES = ["Releases"]


class _OfDiff(ProjectView):
    rules = {"GET": Permission.SEE_RESULTS}

    def lines(self) -> Lines:
        asked = validated(inputs.DiffLinesInput, self.request.GET)
        return Lines(diff_of(self.member, asked), asked)


@extend_schema(tags=_RELEASES)
class Diff(_OfDiff):
    @extend_schema(
        summary="How two releases differ, and what that does to the leaderboard",
        parameters=[inputs.DiffScoresInput],
        responses=shapes.ReleaseDiff,
    )
    def get(self, request: Request, slug: str) -> Response:
        asked = validated(inputs.DiffScoresInput, request.GET)
        measure, diff = parse_measure(asked["measure"]), diff_of(self.member, asked)
        told = {
            "before": diff.before.release.name,
            "after": diff.after.release.name,
            "notes": diff.notes,
            "counts": diff.grades.counts(),
            "model_counts": diff.grades.counts(by_model=True),
            "transitions": diff.grades.transitions(),
        }
        return Response(shapes.ReleaseDiff(told | vars(leaderboards_of(diff, measure))).data)


@extend_schema(tags=_RELEASES)
class DiffTopics(_OfDiff):
    @extend_schema(
        summary="The topics in which two releases differ, most changes first",
        parameters=[inputs.DiffInput, *PAGING],
        responses=paged(shapes.DiffTopic),
    )
    def get(self, request: Request, slug: str) -> Response:
        diff = diff_of(self.member, validated(inputs.DiffInput, request.GET))
        return self.page(Rows(diff.grades.by_topic()), shapes.DiffTopic)


@extend_schema(tags=_RELEASES)
class DiffLines(_OfDiff):
    @extend_schema(
        summary="The lines in which two releases differ",
        parameters=[inputs.DiffLinesInput, *PAGING],
        responses=paged(
            shapes.DiffLine,
            covered=serializers.IntegerField(
                help_text="Lines left off this page, since you could still judge their pairs."
            ),
        ),
    )
    def get(self, request: Request, slug: str) -> Response:
        response = self.page(lines := self.lines(), shapes.DiffLine)
        response.data["covered"] = lines.covered
        return response


@extend_schema(tags=_RELEASES)
class DiffDownload(_OfDiff):
    @extend_schema(
        summary="The lines in which two releases differ, as CSV",
        parameters=[inputs.DiffLinesInput],
        responses={(200, "text/csv"): str},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        return self.lines().download()


@extend_schema(tags=pools.TAGS)
class DriftSamples(ProjectView):
    rules = dict.fromkeys(["GET", "POST"], Permission.POOL)
    previews = ("POST",)

    @extend_schema(
        summary="List the pools that measure label drift",
        parameters=PAGING,
        responses=paged(shapes.DriftPool),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(drift_asking.drift_pools(self.project), shapes.DriftPool)

    @extend_schema(
        summary="Have a sample judged again, blind",
        description="The new grades replace the old in later releases. The result has `pool`.",
        request=inputs.DriftSampleInput,
        parameters=[PREVIEW],
        responses={200: shapes.DriftPreview, 202: Accepted},
    )
    def post(self, request: Request, slug: str) -> Response:
        choice = drift_asking.choice_of_sample(self.project, **self.read(inputs.DriftSampleInput))
        if self.is_preview:
            told = drift_asking.consequences_of_sample(self.member, choice)
            return Response({**asdict(told), "seed": choice.seed})
        return accepted(drift_asking.request_sample(self.member, choice))


@extend_schema(tags=pools.TAGS)
class DriftSample(ProjectView):
    rules = {"GET": Permission.POOL}

    @extend_schema(
        summary="Old against new grades, beside normal disagreement",
        operation_id="label_drift",
        responses=shapes.LabelDrift,
    )
    def get(self, request: Request, slug: str, id: int) -> Response:
        report = report_on(drift_asking.find_drift_pool(self.project, id))
        return Response(shapes.LabelDrift(report).data)


@extend_schema(tags=pools.TAGS)
class Repool(ProjectView):
    rules = {"POST": Permission.POOL}
    previews = ("POST",)

    @extend_schema(
        summary="Pool again as before, with the runs that have come since",
        description="Every judgment is reused, unless it is stale.",
        request=inputs.RepoolInput,
        parameters=[PREVIEW],
        responses={200: shapes.RepoolPreview, 202: Accepted},
    )
    def post(self, request: Request, slug: str, **source: Any) -> Response:
        repool = repooling.repool_of(self.project, **source, **self.read(inputs.RepoolInput))
        if self.is_preview:
            counts, told = reuse.preview_repool(repool)
            return Response(asdict(counts) | asdict(told))
        return accepted(request_pool_once(self.member, reuse.plan_of(repool).choice))
