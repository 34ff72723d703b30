from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from judging import assessors
from judging.staffing import allocating, handing_over, inputs, leaving, progress, shapes
from judging.staffing.changes import Change
from judging.staffing.shortages import short_topics
from judging.staffing.topic_progress import progress_of_topics
from judging.staffing.workload import workforce_of
from projects import members
from projects.access import Permission
from projects.api.people import TAGS, Member
from projects.consequences import Consequences
from projects.inputs import RolesInput
from projects.web.api import PAGING, Pages, ProjectView, paged
from projects.web.confirming import PREVIEW, previewed


def _allocated(change: Change, consequences: Consequences) -> Response:
    short = short_topics(change.by.project)
    return Response({"changes": consequences.changes, "short_topics": short})


class AllocatingView(ProjectView):
    def answer(self, change: Change) -> Response:
        consequences = allocating.consequences_of(change)
        if self.is_preview:
            return previewed(consequences)
        allocating.allocate(change)
        return _allocated(change, consequences)


@extend_schema(tags=TAGS)
class Allocations(AllocatingView):
    rules = {"GET": Permission.MANAGE, "POST": Permission.MANAGE}
    previews = ("POST",)

    @extend_schema(
        summary="List who has which topics", parameters=PAGING, responses=paged(shapes.Allocation)
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(allocating.listed(self.project), shapes.Allocation)

    @extend_schema(
        summary="Give topics to assessors",
        description="It adds to what they have. A topic that is given to anyone goes only to them.",
        parameters=[PREVIEW],
        request=inputs.GivingInput,
        responses=shapes.Allocated,
    )
    def post(self, request: Request, slug: str) -> Response:
        return self.answer(allocating.plan_giving(self.member, **self.read(inputs.GivingInput)))


@extend_schema(tags=TAGS)
class OneAllocation(AllocatingView):
    rules = {"PUT": Permission.MANAGE}
    previews = ("PUT",)

    @extend_schema(
        summary="Leave a person with exactly these topics",
        parameters=[PREVIEW],
        request=inputs.ShareInput,
        responses=shapes.Allocated,
    )
    def put(self, request: Request, slug: str, username: str) -> Response:
        user, asked = allocating.find_person(self.project, username), self.read(inputs.ShareInput)
        return self.answer(allocating.plan_share(self.member, user, **asked))


@extend_schema(tags=TAGS)
class HandOver(ProjectView):
    rules = {"POST": Permission.MANAGE}
    previews = ("POST",)

    @extend_schema(
        summary="Hand a person's topics to someone else",
        description="It frees what they hold, and also works after they have been removed.",
        parameters=[PREVIEW],
        request=inputs.HandOverInput,
        responses=shapes.Allocated,
    )
    def post(self, request: Request, slug: str, username: str) -> Response:
        giver = allocating.find_person(self.project, username)
        planned = handing_over.plan(self.member, giver, self.read(inputs.HandOverInput)["to"])
        consequences = handing_over.consequences_of(planned)
        if self.is_preview:
            return previewed(consequences)
        handing_over.hand_over(planned)
        return _allocated(planned.change, consequences)


@extend_schema(tags=TAGS)
class OneMember(ProjectView):
    rules = {"PUT": Permission.MANAGE, "DELETE": Permission.MANAGE}
    previews = ("PUT", "DELETE")

    @extend_schema(
        summary="Set a member's roles and team",
        description="Without `team`, they stay in theirs.",
        parameters=[PREVIEW],
        request=RolesInput,
        responses=Member,
    )
    def put(self, request: Request, slug: str, username: str) -> Response:
        user, asked = members.find_member(self.project, username), self.read(RolesInput)
        change = leaving.plan(self.member, user, asked["roles"], team=leaving.team_in(asked))
        if self.is_preview:
            return previewed(leaving.consequences_of(change))
        return Response(Member(leaving.apply(change)).data)

    @extend_schema(
        summary="Remove a member; their judgments stay",
        description="Topics that were given to them stay so until they are handed over.",
        parameters=[PREVIEW],
        responses={204: None},
    )
    def delete(self, request: Request, slug: str, username: str) -> Response:
        change = leaving.plan(self.member, members.find_member(self.project, username), [])
        if self.is_preview:
            return previewed(leaving.consequences_of(change))
        leaving.apply(change)
        return Response(status=204)


@extend_schema(tags=TAGS)
class ProgressView(ProjectView):
    rules = {"GET": Permission.OVERSEE}

    @extend_schema(
        summary="Who is how far, and when each pool will have its votes",
        responses=shapes.ProjectProgress,
    )
    def get(self, request: Request, slug: str) -> Response:
        return Response(shapes.ProjectProgress(progress.Progress(self.project)).data)


@extend_schema(tags=TAGS)
class TopicsProgress(ProjectView):
    rules = {"GET": Permission.OVERSEE}

    @extend_schema(
        summary="How far each topic is", parameters=PAGING, responses=paged(shapes.TopicProgress)
    )
    def get(self, request: Request, slug: str) -> Response:
        work, pages = workforce_of(self.project), Pages()
        chosen: list[int] = pages.paginate_queryset(list(work.able), request) or []  # type: ignore[arg-type]
        found = progress_of_topics(self.project, work.reading(self.project, chosen), chosen)
        rows = shapes.TopicProgress(found, many=True)
        return pages.get_paginated_response(rows.data)


@extend_schema(tags=TAGS)
class PoolDue(ProjectView):
    rules = {"PUT": Permission.POOL}

    @extend_schema(
        summary="Set when a pool is due", request=inputs.DueInput, responses=inputs.DueInput
    )
    def put(self, request: Request, slug: str, id: int) -> Response:
        pool = progress.set_due(self.member, id, **self.read(inputs.DueInput))
        return Response(inputs.DueInput(pool).data)


@extend_schema(tags=TAGS)
class ImportedAssessors(ProjectView):
    rules = {"GET": Permission.MANAGE}

    @extend_schema(
        summary="List the assessors of imported labels",
        parameters=PAGING,
        responses=paged(shapes.ImportedAssessor),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(assessors.imported(self.project), shapes.ImportedAssessor)


@extend_schema(tags=TAGS)
class OneImportedAssessor(ProjectView):
    rules = {"PATCH": Permission.MANAGE}

    @extend_schema(
        summary="Rename an assessor of imported labels",
        description="Files that use an earlier name still mean them.",
        request=inputs.AssessorNameInput,
        responses=shapes.ImportedAssessor,
    )
    def patch(self, request: Request, slug: str, id: int) -> Response:
        renamed = assessors.rename_imported(self.member, id, **self.read(inputs.AssessorNameInput))
        return Response(shapes.ImportedAssessor(renamed).data)
