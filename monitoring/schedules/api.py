from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from monitoring.models.schedules import Schedule
from monitoring.schedules import baselines, history, notes, requests, schedules, shapes
from monitoring.schedules.downloads import history_csv
from monitoring.schedules.inputs import BaselineInput, NoteInput, PushInput, ScheduleInput
from monitoring.schedules.status import status_of, statuses_of
from projects.access import Permission
from projects.web.api import PAGING, Accepted, ProjectView, accepted, paged
from projects.web.confirming import PREVIEW, previewed

_SEES, _SETS_UP = Permission.MONITOR, Permission.SET_UP_MONITORING


@extend_schema(tags=["Monitoring"])
class _View(ProjectView):
    rules = {"GET": _SEES}

    @property
    def schedule(self) -> Schedule:
        return schedules.find_schedule(self.project, self.kwargs["id"])


def _shown(schedule: Schedule, status: int = 200) -> Response:
    return Response(shapes.CheckSchedule(status_of(schedule)).data, status=status)


class Schedules(_View):
    rules = {"GET": _SEES, "POST": _SETS_UP}

    @extend_schema(
        summary="List schedules", parameters=PAGING, responses=paged(shapes.CheckSchedule)
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(statuses_of(self.project), shapes.CheckSchedule)

    @extend_schema(
        summary="Add a schedule", request=ScheduleInput, responses={201: shapes.CheckSchedule}
    )
    def post(self, request: Request, slug: str) -> Response:
        return _shown(schedules.add_schedule(self.member, **self.read(ScheduleInput)), 201)


class OneSchedule(_View):
    rules = {"GET": _SEES, "PATCH": _SETS_UP, "DELETE": _SETS_UP}
    previews = ("PATCH", "DELETE")

    @extend_schema(summary="A schedule", operation_id="schedule", responses=shapes.CheckSchedule)
    def get(self, request: Request, slug: str, id: UUID) -> Response:
        return _shown(self.schedule)

    @extend_schema(
        summary="Change, pause or resume a schedule",
        parameters=[PREVIEW],
        request=ScheduleInput,
        responses=shapes.CheckSchedule,
    )
    def patch(self, request: Request, slug: str, id: UUID) -> Response:
        asked = self.read(ScheduleInput)
        if self.is_preview:
            return previewed(schedules.consequences_of_changing(self.schedule, asked))
        return _shown(schedules.change_schedule(self.member, id, **asked))

    @extend_schema(
        summary="Remove a schedule and its history", parameters=[PREVIEW], responses={204: None}
    )
    def delete(self, request: Request, slug: str, id: UUID) -> Response:
        if self.is_preview:
            return previewed(schedules.consequences_of_removing(self.schedule))
        schedules.remove_schedule(self.member, self.schedule)
        return Response(status=204)


class Baseline(_View):
    rules = {"POST": _SETS_UP}
    previews = ("POST",)

    @extend_schema(
        summary="Pin a check or a run as the baseline",
        parameters=[PREVIEW],
        request=BaselineInput,
        responses=shapes.CheckSchedule,
    )
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        schedule, asked = self.schedule, self.read(BaselineInput)
        if self.is_preview:
            return previewed(baselines.consequences_of_pinning(self.member, schedule, **asked))
        baselines.pin_baseline(self.member, schedule, **asked)
        return _shown(schedule)


class Checks(_View):
    rules = {"GET": _SEES, "POST": _SEES}

    @extend_schema(
        summary="List checks, the newest first",
        parameters=PAGING,
        responses=paged(shapes.ScheduledCheck),
    )
    def get(self, request: Request, slug: str, id: UUID) -> Response:
        return self.page(history.checks_of(self.schedule), shapes.ScheduledCheck)

    @extend_schema(
        summary="Check now",
        description="The job's result has `check` and `state`.",
        request=None,
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        return accepted(requests.check_now(self.member, self.schedule))


class OneCheck(_View):
    @extend_schema(
        summary="A check, with the topics that fell",
        operation_id="scheduled_check",
        responses=shapes.ScheduledCheckInFull,
    )
    def get(self, request: Request, slug: str, id: UUID, check: UUID) -> Response:
        return Response(shapes.ScheduledCheckInFull(history.find_check(self.schedule, check)).data)


class History(_View):
    @extend_schema(summary="Every check, as CSV", responses={(200, "text/csv"): str})
    def get(self, request: Request, slug: str, id: UUID) -> HttpResponse:
        return history_csv(self.schedule)


class PushedRuns(_View):
    rules = {"POST": _SEES}

    @extend_schema(
        summary="Push a run to be scored",
        description="The job's result has `check`, `state`, and `added`: false for a repeat.",
        request={"multipart/form-data": PushInput},
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str, id: UUID) -> Response:
        return accepted(requests.push_run(self.member, self.schedule, **self.read(PushInput)))


class Notes(_View):
    rules = {"GET": _SEES, "POST": _SEES}

    @extend_schema(
        summary="List deploy notes, the newest first",
        parameters=PAGING,
        responses=paged(shapes.DeployNote),
    )
    def get(self, request: Request, slug: str) -> Response:
        return self.page(notes.notes_of(self.project), shapes.DeployNote)

    @extend_schema(summary="Note a deploy", request=NoteInput, responses={201: shapes.DeployNote})
    def post(self, request: Request, slug: str) -> Response:
        note = notes.add_note(self.member, **self.read(NoteInput))
        return Response(shapes.DeployNote(note).data, status=201)


class OneNote(_View):
    rules = {"DELETE": _SEES}

    @extend_schema(summary="Remove a deploy note", responses={204: None})
    def delete(self, request: Request, slug: str, id: UUID) -> Response:
        notes.remove_note(self.member, id)
        return Response(status=204)
