from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from pooling.endpoints import endpoints, queryings, trying
from pooling.endpoints.inputs import EndpointSettings, QueryingInput, TrialInput
from pooling.endpoints.recipes import PRESETS, USUAL_PATHS, Auth, Engine, Recipe
from pooling.models.endpoints import Endpoint
from projects.access import Member, Permission
from projects.outgoing import hosts
from projects.web.confirming import ask_first, is_confirmed
from projects.web.forms import Form
from projects.web.pages import address_of, go_to, page_of, posted, project_page, show

_SUBMITS = Permission.SUBMIT_RUNS


@project_page(get=Permission.SEE_RUNS)
def endpoint_list(request: HttpRequest, member: Member) -> HttpResponse:
    page = page_of(request, endpoints.visible_endpoints(member))
    return _show(request, member, "list", page=page)


@project_page(get=_SUBMITS, post=_SUBMITS)
def new_endpoint(request: HttpRequest, member: Member) -> HttpResponse:
    return _form(request, member, None)


@project_page(get=_SUBMITS, post=_SUBMITS)
def copy_endpoint(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    return _form(request, member, endpoints.find_endpoint(member, id))


@project_page(get=_SUBMITS, post=_SUBMITS)
def edit_endpoint(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    endpoint = endpoints.find_endpoint(member, id)
    endpoints.require_own(member, endpoint)
    return _form(request, member, endpoint, in_place=True)


@project_page(get=Permission.SEE_RUNS, post=_SUBMITS)
def endpoint_detail(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    endpoint = endpoints.find_endpoint(member, id)
    if posted(request, "remove"):
        return _remove(request, member, endpoint)
    earlier = queryings.visible_queryings(member).filter(endpoint=endpoint)
    kept = earlier.exclude(answers="").first()
    initial = {"depth": kept.depth, "resume": True} if kept else {}
    form = Form(QueryingInput, request, action="query", initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            querying = queryings.request_querying(member, endpoint, **form.values)
            return go_to("querying", member, querying.public_id)
    return _show(
        request,
        member,
        "endpoint",
        endpoint=endpoint,
        form=form,
        can_resume=kept is not None,
        is_own=endpoints.is_own(member, endpoint),
        host_trouble=hosts.why_not(hosts.origin_of(endpoint.settings["url"])),
        settings=_in_words(endpoint.settings),
        page=page_of(request, earlier.defer("report")),
    )


@project_page(get=Permission.SEE_RUNS)
def querying_detail(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    querying = queryings.find_querying(member, id)
    job = querying.last_job
    return _show(
        request,
        member,
        "querying",
        querying=querying,
        job=job,
        jobs=[job] if job else [],
        endpoint=endpoints.visible_endpoints(member).filter(pk=querying.endpoint_id or 0).first(),
        settings=_in_words(querying.settings),
    )


def _form(
    request: HttpRequest, member: Member, base: Endpoint | None, *, in_place: bool = False
) -> HttpResponse:
    preset = PRESETS.get(request.GET.get("engine", ""), PRESETS[Engine.ELASTICSEARCH])
    recipe, trial = Recipe(**base.settings) if base else preset, None
    name = (base.name if in_place else endpoints.name_of_copy(base)) if base else ""
    form = Form(TrialInput, request, initial={**asdict(recipe), "name": name})
    if form.is_valid():
        asked = {"engine": recipe.engine, **form.values}
        tried = {key: asked.pop(key, "") for key in ("topic", "query")}
        with form.showing_refusals():
            if posted(request, "try"):
                trial = trying.try_endpoint(member, base, **tried, **asked)
            elif base and in_place:
                endpoints.change_endpoint(member, base.public_id, **asked)
                return go_to("endpoint", member, base.public_id)
            else:
                added = endpoints.add_endpoint(member, like=base, **asked)
                return go_to("endpoint", member, added.public_id)
    return _show(
        request,
        member,
        "form",
        form=form,
        trial=trial,
        base=base,
        in_place=in_place,
        has_stored=base and base.sealed and endpoints.is_own(member, base),
        engine=recipe.engine,
        engines=Engine.choices,
        example=f"Such as https://search.example.org{USUAL_PATHS[recipe.engine]}",
        administrators=hosts.administrators(),
    )


def _remove(request: HttpRequest, member: Member, endpoint: Endpoint) -> HttpResponse:
    if not is_confirmed(request):
        told = endpoints.consequences_of_removing(member, endpoint)
        question, back = f"Remove {endpoint.name}?", address_of("endpoints", member)
        return ask_first(request, member, question, told, button="Remove it", back=back)
    endpoints.remove_endpoint(member, endpoint)
    messages.success(request, f"{endpoint.name} is removed.")
    return go_to("endpoints", member)


def _in_words(settings: dict[str, Any]) -> dict[str, Any]:
    """By the labels of the form."""
    shown = settings | {"ca": settings["ca"] and "given"}
    if settings["auth"] != Auth.API_KEY:
        shown["api_key_header"] = ""
    return {
        str(field.label).removesuffix(" (optional)"): shown[name]
        for name, field in EndpointSettings().fields.items()
        if shown.get(name, "") != ""
    }


def _show(request: HttpRequest, member: Member, name: str, /, **context: Any) -> HttpResponse:
    return show(request, member, f"pooling/endpoints/{name}.html", **context)
