"""Set up: the judgments whose text has changed, and which fields count."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from judging import stale
from pooling.items import ATTACH_TEXT
from projects import jobs
from projects.access import Member, Permission
from projects.display import field_samples
from projects.errors import Refusal
from projects.versions import ALWAYS_COUNT, ignored_fields
from projects.web.api import Shape
from projects.web.confirming import ask_first, is_confirmed
from projects.web.figures import show_figures
from projects.web.forms import sentences
from projects.web.pages import go_to, page_of, posted, project_page
from workflows.corpora import comparing, counted_fields, deciding
from workflows.corpora.deciding import Decision
from workflows.corpora.inputs import IgnoredFields, StaleDecision, StaleFilter, decision_in

_MOST_OFFERED = 100
_ASKED = {
    Decision.KEEP: ("Keep these judgments?", "Keep them"),
    Decision.JUDGE_AGAIN: ("Have these judged again?", "Have them judged again"),
    Decision.UNKEEP: ("Mark these as stale again?", "Mark them as stale"),
}


@project_page(get=Permission.POOL, post=Permission.POOL)
def stale_page(request: HttpRequest, member: Member) -> HttpResponse:
    project, filters = member.project, _read(StaleFilter, request.GET)
    if posted(request, "fields"):
        offered, counted = (set(request.POST.getlist(name)) for name in ("offered", "counted"))
        names = (set(ignored_fields(project)) | offered) - counted
        counted_fields.ignore_only(member, _read(IgnoredFields, {"ignored": [*names]})["ignored"])
        messages.success(request, "Your changes are saved.")
        return go_to("stale", member)
    if request.method == "POST":
        return _decide(request, member, filters)
    selection = stale.Selection(**filters)
    shown = stale.listing(project, selection, renew="HX-Request" not in request.headers)
    content = shown.content or {"rows": [], "groups": []}
    page, ignored = page_of(request, content["rows"]), ignored_fields(project)
    changed = [name for group in content["groups"] for name in group["changed"]]
    offer = dict.fromkeys([*ignored, *changed, *list(field_samples(project))[:_MOST_OFFERED]])
    return show_figures(
        request,
        member,
        "workflows/corpora/stale.html",
        shown,
        selection=selection,
        page=page,
        entries=comparing.entries(project, list(page)),
        fields=[
            (name, name not in ignored)
            for name in sorted(offer)
            if name not in ALWAYS_COUNT and 0 < len(name) <= 255
        ],
        jobs=jobs.recent(member, stale.DECIDE),
        is_changing=jobs.pending(project).filter(kind__in=[stale.DECIDE.name, ATTACH_TEXT.name]),
    )


def _decide(request: HttpRequest, member: Member, filters: dict[str, Any]) -> HttpResponse:
    asked = {**filters, "decision": request.POST.get("decision")}
    if request.POST.get("which") != "all":
        # No id holds a space.
        ticked = (each.partition(" ") for each in request.POST.getlist("pair"))
        asked["pairs"] = [{"topic": topic, "doc": doc} for topic, _, doc in ticked]
        if not asked["pairs"]:
            messages.error(request, "Tick some documents first, or choose all of them.")
            return HttpResponseRedirect(request.get_full_path())
    decision, selection = decision_in(_read(StaleDecision, asked))
    if is_confirmed(request):
        deciding.request_decision(member, decision, selection)
        return go_to("stale", member)
    told, (question, button) = deciding.consequences(member, decision, selection), _ASKED[decision]
    return ask_first(request, member, question, told, button=button, back=request.get_full_path())


def _read(inputs: type[Shape], data: Any) -> dict[str, Any]:
    asked = inputs(data=data)
    if not asked.is_valid():
        raise Refusal(" ".join(sentences(asked.errors)))
    return dict(asked.validated_data)
