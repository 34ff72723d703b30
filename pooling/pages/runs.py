from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from pooling import items, receipts, run_consequences, run_details, run_rights, runs
from pooling.inputs import ReplacementInput, RunPageInput, RunsInput
from pooling.models import Run
from pooling.run_rows import rows_of
from pooling.submissions import entrant_for, entrant_of, standing_of, terms_of
from projects import jobs
from projects.access import Member, Permission
from projects.errors import Conflict, Refusal
from projects.web.confirming import ask_first, is_confirmed
from projects.web.downloads import csv_download
from projects.web.forms import Form
from projects.web.pages import address_of, go_to, page_of, posted, project_page, show


@project_page(get=Permission.SEE_RUNS, post=Permission.SUBMIT_RUNS)
def run_list(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, Form(RunsInput, request)
    if form.is_valid():
        with form.showing_refusals():
            asked = form.values
            runs.submit_runs(member, files=asked.pop("file"), teams=asked.pop("team"), **asked)
            return go_to("runs", member)
    terms, rows = terms_of(project), rows_of(member, runs.visible_runs(member))
    is_shared_task = terms.are_set or project.teams.exclude(people=None).exists()
    if is_shared_task:
        own = entrant_for(member)
        rows.sort(key=lambda row: (entrant_of(row.run) != own, *row.order))
    return show(
        request,
        member,
        "pooling/runs.html",
        form=form,
        jobs=jobs.recent(member, runs.IMPORT_RUN),
        receipts=receipts.visible_receipts(member)[:3] if is_shared_task else [],
        rows=rows,
        terms=terms,
        standing=standing_of(member, terms),
        is_shared_task=is_shared_task,
        any_to_change=any(row.may_change for row in rows),
        may_name_any_team=run_rights.may_name_any_team(member, terms),
        any_latency=any(row.run.latency for row in rows),
        any_cost=any(row.run.cost is not None for row in rows),
        teams=project.teams.order_by("name"),
    )


@project_page(get=Permission.SEE_RUNS, post=Permission.SUBMIT_RUNS)
def run_detail(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    if posted(request, "remove") and not runs.visible_runs(member).filter(name=name).exists():
        messages.info(request, f"There is no run named {name} any more.")
        return go_to("runs", member)
    run = runs.find_run(member, name)
    if "csv" in request.GET:
        return run_details.download_latency(run)
    if posted(request, "untime"):
        run_details.set_details(member, run, latency=None)
        return go_to("run", member, name)
    now = {"cost": run.cost, "notes": run.notes, "team": run.team_name, "name": run.name}
    form = Form(RunPageInput, request, action="details", initial=now)
    naming = Form(RunPageInput, request, action="naming", initial=now)
    moving = Form(RunPageInput, request, action="prioritise")
    replacing = Form(ReplacementInput, request, action="replace")
    for edit in (form, naming):
        if edit.is_valid():
            with edit.showing_refusals():
                return _edit(request, member, run, edit)
    try:
        if posted(request, "remove"):
            return _remove(request, member, run)
        if moving.is_valid():
            return _prioritise(request, member, run, moving)
        if replacing.is_valid():
            receipt = runs.replace_run(member, run, **replacing.values)
            return go_to("receipt", member, receipt.public_id)
    except Refusal as refusal:
        # The deadline may have passed, and taken the form with it, since the page was drawn.
        messages.error(request, str(refusal))
        return go_to("run", member, name)
    [row] = rows_of(member, [run])
    return show(
        request,
        member,
        "pooling/run.html",
        run=run,
        row=row,
        form=form,
        naming=naming,
        replacing=replacing,
        rivals=runs.visible_runs(member).exclude(pk=run.pk).values_list("name", flat=True),
        consequences=row.may_change and run_consequences.of_replacing(member, run),
        receipts=receipts.visible_receipts(member).filter(run=run),
        teams=member.project.teams.order_by("name"),
    )


def _edit(request: HttpRequest, member: Member, run: Run, form: Form) -> HttpResponse:
    consequences = run_consequences.of_editing(member, run, form.values)
    if consequences.changes and not is_confirmed(request):
        back = address_of("run", member, run.name)
        question = f"Change {run.name}?"
        return ask_first(request, member, question, consequences, button="Change it", back=back)
    earlier = run.name
    run_details.set_details(member, run, **form.values)
    renamed = run.name != earlier and f"{earlier} is now called {run.name}."
    messages.success(request, renamed or "The details are saved.")
    return go_to("run", member, run.name)


def _prioritise(request: HttpRequest, member: Member, run: Run, form: Form) -> HttpResponse:
    if priority := form.values.get("priority"):
        run_details.set_details(member, run, priority=priority)
    # The list gives the focus back to the button, so that Enter moves the run again.
    way = "down" if request.POST.get("way") == "down" else "up"
    return HttpResponseRedirect(f"{address_of('runs', member)}?{urlencode({way: run.name})}")


def _remove(request: HttpRequest, member: Member, run: Run) -> HttpResponse:
    if request.POST.get("digest", run.digest) != run.digest:
        raise Conflict(f"{run.name} has been replaced since you looked. Nothing was changed.")
    verb, done = ("Remove", "removed") if member.may["remove_runs"] else ("Withdraw", "withdrawn")
    if not is_confirmed(request):
        consequences = run_consequences.of_removing(member, run)
        question, back = f"{verb} {run.name}?", address_of("run", member, run.name)
        return ask_first(request, member, question, consequences, button=f"{verb} it", back=back)
    runs.remove_run(member, run)
    messages.success(request, f"{run.name} is {done}.")
    return go_to("runs", member)


@project_page(get=Permission.POOL)
def waiting_items(request: HttpRequest, member: Member) -> HttpResponse:
    waiting = items.waiting_for_text(member.project)
    if "csv" in request.GET:
        rows = ((item.topic.key, item.doc, item.lacks) for item in waiting.iterator())
        return csv_download("waiting-for-text.csv", ["topic", "doc", "lacks"], rows)
    return show(request, member, "pooling/waiting.html", page=page_of(request, waiting))
