from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from judging.releases import standing_releases
from monitoring.models.schedules import Schedule
from monitoring.schedules import baselines, history, notes, requests, schedules, status
from monitoring.schedules.downloads import history_csv
from monitoring.schedules.inputs import BaselineInput, NoteInput, PushInput, ScheduleInput
from monitoring.schedules.pictures import recent_trend
from monitoring.schedules.telling import moment, summary_of, with_queries
from monitoring.spans import in_words
from pooling.endpoints.endpoints import visible_endpoints
from pooling.runs import visible_runs
from projects import jobs
from projects.access import Member, Permission
from projects.web.confirming import ask_first, is_confirmed
from projects.web.forms import Form
from projects.web.pages import address_of, go_to, page_of, posted, posted_id, project_page, show

_SEES, _SETS_UP = Permission.MONITOR, Permission.SET_UP_MONITORING


@project_page(get=_SEES, post=_SEES)
def schedule_list(request: HttpRequest, member: Member) -> HttpResponse:
    form, note = Form(ScheduleInput, request, action="add"), Form(NoteInput, request, action="note")
    if posted(request, "add"):
        member.require(_SETS_UP)
    if form.is_valid():
        with form.showing_refusals():
            schedule = schedules.add_schedule(member, **form.values)
            if not schedule.pushed:
                requests.check_now(member, schedule)
            return _back_to(member, schedule)
    if note.is_valid():
        notes.add_note(member, **note.values)
        return go_to("monitoring-schedules", member)
    if posted(request, "remove-note"):
        notes.remove_note(member, posted_id(request))
        return go_to("monitoring-schedules", member)
    shown = {"statuses": status.statuses_of(member.project), "form": form, "note": note}
    page = page_of(request, notes.notes_of(member.project))
    return _show(request, member, "list", page=page, **shown, **_choices(member))


@project_page(get=_SEES, post=_SEES)
def schedule_page(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    schedule = schedules.find_schedule(member.project, id)
    form = Form(PushInput, request, action="push")
    if form.is_valid():
        with form.showing_refusals():
            requests.push_run(member, schedule, **form.values)
            return _back_to(member, schedule)
    if posted(request, "check"):
        requests.check_now(member, schedule)
        return _back_to(member, schedule)
    if posted(request, "pause") or posted(request, "resume"):
        member.require(_SETS_UP)
        schedules.change_schedule(member, id, paused=posted(request, "pause"))
        return _back_to(member, schedule)
    recent = jobs.recent(member, requests.CHECK, requests.PUSH)
    own = [job for job in recent if job.arguments["schedule"] == str(id)]
    standing = status.status_of(schedule)
    return _show(
        request,
        member,
        "schedule",
        schedule=schedule,
        trouble=standing.trouble,
        check=standing.last,
        summary=standing.last and summary_of(standing.last),
        every=in_words(schedule.every).removeprefix("1 "),
        chart=recent_trend(schedule),
        form=form,
        # A check that was added speaks for itself.
        jobs=[job for job in own if not (job.result and job.result.get("added", True))],
        page=page_of(request, history.checks_of(schedule)),
    )


@project_page(get=_SETS_UP, post=_SETS_UP)
def settings_page(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    schedule = schedules.find_schedule(member.project, id)
    back = address_of("monitoring-schedule-settings", member, id)
    form = Form(ScheduleInput, request, action="save", initial=schedules.settings_of(schedule))
    if form.is_valid():
        told = schedules.consequences_of_changing(schedule, form.values)
        if told.changes and not is_confirmed(request):
            return ask_first(request, member, "Keep less history?", told, button="Save", back=back)
        with form.showing_refusals():
            return _back_to(member, schedules.change_schedule(member, id, **form.values))
    pin = Form(BaselineInput, request, action="pin")
    if pin.is_valid():
        with pin.showing_refusals():
            return _pin(request, member, schedule, pin.values)
    if posted(request, "remove"):
        if not is_confirmed(request):
            told, question = (
                schedules.consequences_of_removing(schedule),
                f"Remove {schedule.name}?",
            )
            return ask_first(request, member, question, told, button="Remove it", back=back)
        schedules.remove_schedule(member, schedule)
        messages.success(request, f"{schedule.name} is removed.")
        return go_to("monitoring-schedules", member)
    runs = visible_runs(member).values_list("name", flat=True)
    shown = {"schedule": schedule, "form": form, "pin": pin, "runs": runs}
    return _show(request, member, "settings", **shown, **_choices(member, schedule))


@project_page(get=_SEES)
def check_page(request: HttpRequest, member: Member, id: UUID, check: UUID) -> HttpResponse:
    schedule = schedules.find_schedule(member.project, id)
    found = history.find_check(schedule, check)
    shown = {"check": found, "summary": summary_of(found), "when": moment(found.at)}
    falls, under = with_queries(found), found.bad + found.stale
    return _show(request, member, "check", schedule=schedule, falls=falls, under=under, **shown)


@project_page(get=_SEES)
def history_download(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    return history_csv(schedules.find_schedule(member.project, id))


def _pin(
    request: HttpRequest, member: Member, schedule: Schedule, asked: dict[str, Any]
) -> HttpResponse:
    if not is_confirmed(request):
        told = baselines.consequences_of_pinning(member, schedule, **asked)
        back = address_of("monitoring-schedule", member, schedule.public_id)
        return ask_first(request, member, "Pin this baseline?", told, button="Pin it", back=back)
    baselines.pin_baseline(member, schedule, **asked)
    messages.success(request, "The next check is compared with the new baseline.")
    return _back_to(member, schedule)


def _choices(member: Member, schedule: Schedule | None = None) -> dict[str, Any]:
    releases = list(standing_releases(member.project).values_list("name", flat=True))
    # Or saving the form would unpin it unseen.
    if schedule and schedule.release and schedule.release.withdrawn:
        releases.append(schedule.release.name)
    return {"endpoints": list(visible_endpoints(member)), "releases": releases}


def _back_to(member: Member, schedule: Schedule) -> HttpResponse:
    return go_to("monitoring-schedule", member, schedule.public_id)


def _show(request: HttpRequest, member: Member, name: str, /, **context: Any) -> HttpResponse:
    return show(request, member, f"monitoring/schedules/{name}.html", **context)
