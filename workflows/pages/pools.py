from typing import Any

from django.http import HttpRequest, HttpResponse

from pooling import items, pools
from pooling.models import Pool
from projects import jobs
from projects.access import Member, Permission
from projects.kept_figures import Shown, is_large
from projects.models.projects import new_seed
from projects.web.confirming import ask_first, is_confirmed
from projects.web.figures import figures_for, show_figures
from projects.web.forms import Form
from projects.web.pages import address_of, go_to, posted, project_page, show
from workflows import pool_jobs
from workflows.inputs import PoolPageInput
from workflows.pool_changes import (
    CANCEL_POOL,
    CHANGE_OVERLAP,
    KINDS,
    PAUSE_POOL,
    RESUME_POOL,
    NewOverlapInput,
    overlap_in,
    request_change,
)
from workflows.pool_choice import PoolChoice, left_out_by_default, runs_on_offer
from workflows.pool_consequences import consequences_of_cancelling, consequences_of_overlap
from workflows.pool_plan import plan_pool
from workflows.pool_preview import preview_of
from workflows.pool_strategies import STRATEGIES


@project_page(get=Permission.POOL)
def pool_list(request: HttpRequest, member: Member) -> HttpResponse:
    project, shown = member.project, figures_for(request, member, pools.COUNTS)
    return show_figures(
        request,
        member,
        "workflows/pools.html",
        shown,
        pools=[
            (pool, _counts_in(shown, pool), _card_of(pool))
            for pool in pools.pools_of(project).reverse()
        ],
        waiting=items.waiting_for_text(project).count(),
        jobs=jobs.recent(member, pool_jobs.BUILD_POOL, *KINDS),
    )


@project_page(get=Permission.POOL, post=Permission.POOL)
def pool_page(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    pool = pools.find_pool(member.project, id)
    form = Form(NewOverlapInput, request, action="overlap", initial=overlap_in(pool.choice))
    here = address_of("pool", member, id)
    with form.showing_refusals():
        if form.is_valid():
            if not is_confirmed(request):
                question = f"Change the overlap of pool {id}?"
                told = consequences_of_overlap(pool, form.values)
                return ask_first(request, member, question, told, button="Change it", back=here)
            request_change(CHANGE_OVERLAP, member, pool, **form.values)
            return go_to("pools", member)
        for action, kind in (("pause", PAUSE_POOL), ("resume", RESUME_POOL)):
            if posted(request, action):
                request_change(kind, member, pool)
                return go_to("pools", member)
    shown = figures_for(request, member, pools.COUNTS)
    context = {"pool": pool, "counts": _counts_in(shown, pool), "form": form}
    context["card"] = _card_of(pool)
    return show_figures(request, member, "workflows/pool.html", shown, **context)


def _card_of(pool: Pool) -> str:
    return STRATEGIES[pool.strategy].card if pool.strategy else ""


def _counts_in(shown: Shown, pool: Pool) -> dict[str, int] | None:
    return (shown.content or {}).get(str(pool.number))


@project_page(post=Permission.POOL)
def cancel_pool(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    pool = pools.find_pool(member.project, id)
    if is_confirmed(request):
        request_change(CANCEL_POOL, member, pool)
        return go_to("pools", member)
    told, back = consequences_of_cancelling(pool), address_of("pools", member)
    question = f"Cancel pool {id}?"
    return ask_first(request, member, question, told, button="Cancel the pool", back=back)


@project_page(get=Permission.POOL, post=Permission.POOL)
def new_pool(request: HttpRequest, member: Member) -> HttpResponse:
    project, preview = member.project, None
    runs = runs_on_offer(project)
    left_out = left_out_by_default(project, runs)
    ticked = [run.name for run in runs if run.name not in left_out]
    initial: dict[str, Any] = {"runs": ticked, "seed": new_seed()}
    form = Form(PoolPageInput, request, initial=initial)
    # The page then asks for the preview, so that the form is there at once.
    is_put_off = request.method == "GET" and is_large(project)
    if not is_put_off and (request.method == "GET" or form.is_valid()):
        # A form leaves out boxes that are not ticked: here that means no run, and not all.
        values = initial if request.method == "GET" else {"runs": [], **form.values}
        with form.showing_refusals():
            if posted(request, "create"):
                pool_jobs.request_pool(member, PoolChoice(**values))
                return go_to("pools", member)
            preview = preview_of(project, plan_pool(project, PoolChoice(**values)))
    context: dict[str, Any] = {
        "form": form,
        "preview": preview,
        "is_put_off": is_put_off,
        "runs": runs,
    }
    context["releases"] = project.releases.all()
    return show(request, member, "workflows/new_pool.html", left_out=left_out, **context)
