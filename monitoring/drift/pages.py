from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from monitoring import embedding
from monitoring.drift import accepting, drills, latest, online, watching
from monitoring.drift.inputs import INPUTS, DriftDrillInput, NewNormalInput
from monitoring.drift.quotes import examples_of
from monitoring.drift.settings import change_settings, settings_of, written_settings
from monitoring.log.logs import log_of
from monitoring.models.drift import DriftKind, DriftReport
from projects import jobs
from projects.access import Member, Permission
from projects.web.confirming import ask_first, is_confirmed
from projects.web.forms import Form
from projects.web.pages import address_of, go_to, page_of, posted, project_page, show
from qrelsmith.charts.shares import share_bars

_SEES, _SETS_UP = Permission.MONITOR, Permission.SET_UP_MONITORING
_ABOUT: dict[str, str] = {
    DriftKind.COVARIATE: "The length, names, language and user features of queries",
    DriftKind.REPRESENTATION: "What queries are about, by their embeddings",
    DriftKind.CONCEPT: "Which labels the same kind of result gets",
}


@project_page(get=_SEES, post=_SEES)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    if posted(request, "check"):
        watching.request_check(member)
        return go_to("monitoring-drift", member)
    if (form := Form(NewNormalInput, request, action="accept")).is_valid():
        return _accept(request, member, form.values["kind"])
    reports = {report.kind: report for report in latest.latest_reports(member.project)}
    kinds = [
        {
            "settings": settings,
            "about": _ABOUT[kind],
            "detector": online.stored_detector(settings).values("steps", "alarmed").first(),
            **(_shown(reports[kind]) if kind in reports else {}),
        }
        for kind, settings in settings_of(member.project).items()
    ]
    asked = [
        job
        for job in jobs.recent(member, watching.CHECK_DRIFT)
        if job.error or (job.is_pending and not job.automatic)
    ]
    return _show(request, member, "overview", kinds=kinds, jobs=asked)


@project_page(get=_SEES)
def report_list(request: HttpRequest, member: Member) -> HttpResponse:
    reports, kind = latest.history(member.project), request.GET.get("kind", "")
    kind = kind if kind in DriftKind.values else ""
    page = page_of(request, reports.filter(kind=kind) if kind else reports)
    return _show(request, member, "reports", page=page, kind=kind, kinds=DriftKind.choices)


@project_page(get=_SEES)
def report_detail(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    report = latest.find_report(member.project, id)
    reference = [
        [*map(datetime.fromisoformat, (each["since"], each["until"]))]
        for each in report.account["reference"]
    ]
    return _show(request, member, "report", reference=reference, **_shown(report))


@project_page(get=_SETS_UP, post=_SETS_UP)
def drill(request: HttpRequest, member: Member) -> HttpResponse:
    if (form := Form(DriftDrillInput, request)).is_valid():
        with form.showing_refusals():
            drills.request_drill(member, **form.values)
            return go_to("monitoring-drift-drill", member)
    return _show(
        request,
        member,
        "drill",
        form=form,
        segments=log_of(member.project).segments,
        jobs=jobs.recent(member, drills.DRILL),
        last=latest.history(member.project).filter(drill=True).first(),
    )


@project_page(get=_SETS_UP, post=_SETS_UP)
def drift_settings(request: HttpRequest, member: Member) -> HttpResponse:
    sections = []
    for kind, values in written_settings(member.project).items():
        initial = values | {"features": ", ".join(values.get("features", []))}
        form = Form(INPUTS[kind], request, initial=initial, action=kind)
        if form.is_valid():
            # A browser does not send a box that is not ticked.
            unticked = {name: False for name in values if isinstance(values[name], bool)}
            with form.showing_refusals():
                change_settings(member, **{kind: unticked | form.values})
                messages.success(request, f"The settings for {kind} drift are saved.")
                return go_to("monitoring-drift", member)
        sections.append((kind, _ABOUT[kind], form, [form[name] for name in values]))
    return _show(request, member, "settings", sections=sections, models=embedding.on_offer())


def _accept(request: HttpRequest, member: Member, kind: str) -> HttpResponse:
    member.require(_SETS_UP)
    if not is_confirmed(request):
        told = accepting.consequences_of_accepting(member, kind)
        question, back = "Accept this as the new normal?", address_of("monitoring-drift", member)
        return ask_first(request, member, question, told, button="Accept it", back=back)
    accepting.accept_new_normal(member, kind)
    messages.success(request, f"The {kind} drift is the new normal.")
    return go_to("monitoring-drift", member)


def _shown(report: DriftReport) -> dict[str, Any]:
    comparisons = [
        each
        | {"examples": examples, "pictures": [_picture(t) for t in each["tests"] if t["moved"]]}
        for each, examples in zip(report.account["comparisons"], examples_of(report), strict=True)
    ]
    # A drift in one segment is clearest there, and weaker overall.
    moved = sorted(
        (each for each in comparisons if each["drift"]),
        key=lambda each: -max(test["effect"] for test in each["tests"]),
    )
    return {"report": report, "comparisons": comparisons, "moved": moved}


def _picture(test: dict[str, Any]) -> tuple[str, str]:
    rows = [(each["value"], each["before"], each["now"]) for each in test["moved"]]
    return test["feature"], share_bars(rows, label=test["feature"])


def _show(request: HttpRequest, member: Member, name: str, /, **context: Any) -> HttpResponse:
    return show(request, member, f"monitoring/drift/{name}.html", **context)
