from typing import Any

from django.http import HttpRequest, HttpResponse
from rest_framework.exceptions import ValidationError

from evaluation.pages.frame import OFFERED, release_names
from evaluation.scope import ALL, splits_of
from judging.agreement.pictures import matrix
from projects import jobs
from projects.access import Member, Permission
from projects.models import Split
from projects.models.projects import new_seed
from projects.web.api import validated
from projects.web.confirming import ask_first, is_confirmed
from projects.web.forms import Form, sentences
from projects.web.pages import address_of, go_to, page_of, project_page, show
from qrelsmith.errors import InputError
from qrelsmith.measures import parse_measure
from workflows.pool_jobs import BUILD_POOL, request_pool_once
from workflows.upkeep import drift_asking, inputs, pictures, repooling, reuse
from workflows.upkeep.diff_boards import leaderboards_of
from workflows.upkeep.diff_lines import FILTERS, Lines, Rows
from workflows.upkeep.diffs import Diff, diff_of
from workflows.upkeep.drift_report import report_on

_VIEWS = {"": "Summary", "topics": "By topic", "lines": "Lines"}


@project_page(get=Permission.SEE_RESULTS)
def diff_page(request: HttpRequest, member: Member) -> HttpResponse:
    query, splits = request.GET.copy(), splits_of(member.project)
    # An owner may see the sealed split, but should not do so by accident.
    if member.project.test_sealed and not query.get("split"):
        query["split"] = Split.DEV
    if member.is_under_seal:
        splits = {name: label for name, label in splits.items() if name not in (ALL, Split.TEST)}
    view = query.get("view", "") if query.get("view") in _VIEWS else ""
    names, context = release_names(member), dict[str, Any]()
    try:
        asked = validated(
            inputs.DiffPageInput, {name: text for name, text in query.items() if text}
        )
        diff = diff_of(member, asked)
        query["before"], query["after"] = (each.name for each in diff.releases)
        if "csv" in query:
            return Lines(diff, asked).download()
        context = {"diff": diff, **_part_of_diff(request, view, diff, asked)}
    except ValidationError as error:
        context["problem"] = " ".join(sentences(error.detail))
    except InputError as error:
        context["problem"] = f"{str(error).rstrip('.')}."
    chosen = [query[side] for side in ("before", "after") if query.get(side)]
    whole = query.copy()
    for name in (*FILTERS, "page", "view"):
        whole.pop(name, None)
    context |= {"query": query, "whole": whole, "view": view, "views": _VIEWS, "splits": splits}
    context |= {"release_names": list(dict.fromkeys([*names, *chosen])), "offered": OFFERED}
    page = show(request, member, "workflows/upkeep/diff.html", **context)
    is_empty = len(names) < 2 and not chosen
    page.status_code = 400 if "problem" in context and not is_empty else 200
    return page


def _part_of_diff(
    request: HttpRequest, view: str, diff: Diff, asked: dict[str, Any]
) -> dict[str, Any]:
    counts = diff.grades.counts()
    if view == "lines":
        page = page_of(request, lines := Lines(diff, asked))
        filters = {name: asked[name] for name in FILTERS if name in asked}
        return {"page": page, "covered": lines.covered, "filters": filters}
    topics = diff.grades.by_topic()
    if view == "topics":
        page = page_of(request, Rows(topics))
        keys = [row["topic"] for row in page]
        queries = dict(diff.member.project.topics.filter(key__in=keys).values_list("key", "query"))
        rows = [row | {"query": queries.get(row["topic"], "")} for row in page]
        return {"page": page, "rows": rows, "counts": counts}
    return {
        "counts": counts,
        "by_model": diff.grades.counts(by_model=True),
        "topics_added": (topics["topic_added"] > 0).sum(),
        "topics_removed": (topics["topic_removed"] > 0).sum(),
        "transitions": pictures.transition_table(diff.grades.transitions()),
        "boards": leaderboards_of(diff, parse_measure(asked["measure"])),
    }


@project_page(get=Permission.POOL, post=Permission.POOL)
def drift_samples(request: HttpRequest, member: Member) -> HttpResponse:
    project, here = member.project, address_of("label-drift", member)
    initial = {"seed": new_seed(), "judgments_per_item": drift_asking.usual_judgments(project)}
    form = Form(inputs.DriftSamplePageInput, request, initial=initial)
    with form.showing_refusals():
        if form.is_valid():
            choice = drift_asking.choice_of_sample(project, **form.values)
            if is_confirmed(request):
                drift_asking.request_sample(member, choice)
                return go_to("label-drift", member)
            told = drift_asking.consequences_of_sample(member, choice)
            question = "Have this sample judged again?"
            return ask_first(request, member, question, told, button="Queue it", back=here)
    drawing = [job for job in jobs.recent(member, BUILD_POOL) if drift_asking.is_a_draw(job)]
    context = {"pools": drift_asking.drift_pools(project), "jobs": drawing}
    return show(request, member, "workflows/upkeep/drift_samples.html", form=form, **context)


@project_page(get=Permission.POOL)
def drift_sample(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    report = report_on(drift_asking.find_drift_pool(member.project, id))
    groups = [
        {"changed": each.changed, "figures": each.figures}
        | pictures.drift_rows(each.figures)
        | {"matrix": matrix(each.figures.table, report.scale)}
        for each in report.groups
    ]
    context = {"report": report, "pool": report.pool, "groups": groups}
    return show(request, member, "workflows/upkeep/drift.html", **context)


@project_page(post=Permission.POOL)
def repool(request: HttpRequest, member: Member, **source: Any) -> HttpResponse:
    form, told = Form(inputs.RepoolInput, request), None
    is_valid = form.is_valid()
    found = repooling.repool_of(member.project, **source, **form.values)
    # Where this depth has nothing to add, another may.
    with form.showing_refusals():
        if is_valid and is_confirmed(request):
            request_pool_once(member, reuse.plan_of(found).choice)
            return go_to("pools", member)
        if is_valid:
            _, told = reuse.preview_repool(found)
    depth = form["depth"]
    depth.value = depth.value or found.choice.depth
    back = address_of("pool" if "id" in source else "release", member, *source.values())
    context = {"form": form, "depth": depth, "consequences": told, "back": back}
    return show(request, member, "workflows/upkeep/repool.html", **context)
