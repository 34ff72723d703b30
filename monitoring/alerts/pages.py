from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from monitoring.alerts import answering, channels, history, inputs, retention, runbooks
from monitoring.alerts.patterns import Pattern
from monitoring.models.alerts import Channel
from monitoring.schedules.telling import JUDGED_DOWN
from projects.access import Member, Permission
from projects.consequences import Consequences
from projects.revisions import ChangedMeanwhile
from projects.web.confirming import ask_first, is_confirmed
from projects.web.forms import Form
from projects.web.pages import address_of, go_to, page_of, posted, project_page, show

_SEES, _SETS_UP = Permission.MONITOR, Permission.SET_UP_MONITORING


@project_page(get=_SEES, post=_SETS_UP)
def alert_list(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = Form(inputs.AlertSettings, request, initial=retention.settings_of(project))
    if form.is_valid():
        told, back = retention.consequences_of(project, **form.values), request.path
        if told.changes and not is_confirmed(request):
            return ask_first(request, member, "Keep fewer alerts?", told, button="Save", back=back)
        retention.change_settings(member, **form.values)
        messages.success(request, "Saved.")
        return go_to("monitoring-alerts", member)
    return show_page(
        request,
        member,
        "list",
        form=form,
        unresolved=history.open_alerts(project),
        page=page_of(request, project.alerts.exclude(resolved=None).order_by("-resolved", "-pk")),
        channels=channels.channels_of(project),
    )


@project_page(get=_SEES, post=_SEES)
def alert_detail(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    form = Form(inputs.AlertAnswer, request)
    if form.is_valid():
        answer = answering.resolve if posted(request, "resolve") else answering.acknowledge
        with form.showing_refusals():
            answer(member, id, **form.values)
            return go_to("monitoring-alert", member, id)
    alert = answering.find_alert(member, id)
    runbook = runbooks.find_runbook(member.project, alert.pattern)
    has_holes = alert.pattern == Pattern.JUDGED_SHARE or JUDGED_DOWN in alert.summary + alert.latest
    offer = has_holes and not alert.resolved and member.can(Permission.POOL)
    return show_page(
        request, member, "alert", alert=alert, runbook=runbook, form=form, offers_holes=offer
    )


@project_page(get=_SEES)
def runbook_list(request: HttpRequest, member: Member) -> HttpResponse:
    return show_page(request, member, "runbooks", runbooks=runbooks.runbooks_of(member.project))


@project_page(get=_SEES)
def runbook_detail(request: HttpRequest, member: Member, pattern: str) -> HttpResponse:
    runbook = runbooks.find_runbook(member.project, pattern)
    return show_page(request, member, "runbook", runbook=runbook)


@project_page(get=_SETS_UP, post=_SETS_UP)
def edit_runbook(request: HttpRequest, member: Member, pattern: str) -> HttpResponse:
    runbook = runbooks.find_runbook(member.project, pattern)
    form = Form(inputs.RunbookChange, request, initial=runbook.editable)
    revision, theirs = request.POST.get("revision") or runbook.revision, None
    if form.is_valid():
        values = form.values
        if posted(request, "reset"):
            if not is_confirmed(request):
                return _ask_about_reset(request, member, pattern)
            values = {"text": "", "revision": revision}
        with form.showing_refusals():
            try:
                runbooks.change_runbook(member, pattern, **values)
            except ChangedMeanwhile as clash:
                revision, theirs = clash.facts["revision"], clash.facts["present"]
                raise
            return go_to("monitoring-runbook", member, pattern)
    return show_page(
        request,
        member,
        "edit_runbook",
        runbook=runbook,
        form=form,
        revision=revision,
        theirs=theirs,
        webhooks=member.project.channels.filter(kind=Channel.Kind.WEBHOOK).order_by("name"),
    )


def _ask_about_reset(request: HttpRequest, member: Member, pattern: str) -> HttpResponse:
    told = Consequences(["This project's text is lost."], ["The first step stays as it is."])
    back = address_of("monitoring-runbook", member, pattern)
    return ask_first(request, member, "Use the default text?", told, button="Reset it", back=back)


def show_page(request: HttpRequest, member: Member, name: str, /, **context: Any) -> HttpResponse:
    return show(request, member, f"monitoring/alerts/{name}.html", **context)
