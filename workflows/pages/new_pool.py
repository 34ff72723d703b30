from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict

from projects.access import Member, Permission
from projects.kept_figures import is_large
from projects.models.projects import new_seed
from projects.versions import changes_so_far
from projects.web.forms import Form
from projects.web.pages import go_to, posted, project_page, show
from qrelsmith.charts.lines import Series, line_plot
from qrelsmith.selection.likeness import NEAR, TOP
from workflows import pool_jobs
from workflows.inputs import PoolPageInput
from workflows.pool_choice import BY_DEPTH, left_out_by_default, runs_on_offer
from workflows.pool_defaults import defaults_of, usual_contributors
from workflows.pool_makeup import ASSUMED_SPREAD, Makeup, makeup_of
from workflows.pool_plan import plan_pool
from workflows.pool_preview import choice_from, preview_of


@project_page(get=Permission.POOL, post=Permission.POOL)
def new_pool(request: HttpRequest, member: Member) -> HttpResponse:
    project, runs = member.project, runs_on_offer(member.project)
    left_out, large = left_out_by_default(project, runs), is_large(project)
    ticked = [run.name for run in runs if run.name not in left_out]
    usual = usual_contributors(project)
    initial: dict[str, Any] = {"runs": ticked, "depth": defaults_of(project).depth}
    initial |= {"seed": new_seed(), **usual.found}
    request.POST = _with_advice_taken(request.POST)  # type: ignore[assignment]
    suggested = request.GET.get("strategy", BY_DEPTH)
    needs_budget = request.method == "GET" and suggested != BY_DEPTH
    form = Form(PoolPageInput, request, initial=initial | {"strategy": suggested})
    # The page then asks for the preview, so that the form is there at once.
    is_put_off = request.method == "GET" and large and not needs_budget
    context: dict[str, Any] = {"form": form, "is_put_off": is_put_off, "runs": runs}
    if not (is_put_off or needs_budget) and (request.method == "GET" or form.is_valid()):
        # A form leaves out boxes that are not ticked: here that means no run, and not all.
        values = initial if request.method == "GET" else {"runs": [], **form.values}
        with form.showing_refusals():
            choice = choice_from(project, values)
            if posted(request, "create"):
                pool_jobs.request_pool(member, choice)
                return go_to("pools", member)
            plan = plan_pool(project, choice)
            context |= {"preview": preview_of(project, plan), "choice": choice}
            # It reads every grade, so a large project waits to be asked.
            is_part = request.htmx  # type: ignore[attr-defined]
            if plan.runs and (posted(request, "makeup") or not (large or is_part)):
                context |= _makeup_shown(makeup_of(project, choice, plan), choice.chunks)
    context |= {"releases": project.releases.all(), "text_has_changed": changes_so_far(project)}
    context |= {"left_out": left_out, "is_large": large, "needs_budget": needs_budget}
    context["usual"] = usual
    return show(request, member, "workflows/new_pool.html", **context)


def _with_advice_taken(typed: QueryDict) -> QueryDict:
    """The preview's buttons change the form, and create nothing."""
    changed = typed.copy()
    if option := typed.get("option"):
        changed["topic_count"], _, changed["depth"] = option.partition(" ")
    if typed.get("without_copies"):
        copies = set(typed.getlist("copies"))
        changed.setlist("runs", [name for name in typed.getlist("runs") if name not in copies])
    return changed


def _makeup_shown(makeup: Makeup, is_split: bool) -> dict[str, Any]:
    what = "Documents" if is_split else "Items"
    depths = [each.depth for each in makeup.by_depth]
    series = [Series(what, depths, [each.pairs for each in makeup.by_depth])]
    if any(each.to_judge < each.pairs for each in makeup.by_depth):
        series.append(Series("Still to judge", depths, [each.to_judge for each in makeup.by_depth]))
    label = f"{what} by depth"
    plot = line_plot(series, label=label, x_label="Depth", y_label=what, counts=True)
    facts = {"top": TOP, "near": NEAR, "spread": ASSUMED_SPREAD}
    return {"makeup": makeup, "plot": plot, "what": what, **facts}
