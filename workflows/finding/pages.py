from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict

from projects.access import Member, Permission
from projects.display import display_of
from projects.drawing import document_of
from projects.errors import Refusal
from projects.matches import Marker
from projects.web.confirming import ask_first, is_confirmed
from projects.web.counting import counted_page
from projects.web.pages import project_page, show
from qrelsmith.wording import count_of
from workflows.finding import cover as covers
from workflows.finding import search_form
from workflows.finding.cover import Cover, Why
from workflows.finding.criteria import (
    LIVE,
    Kind,
    filters_in,
    kinds_for,
    likeliest_kind,
    read_criteria,
)
from workflows.finding.search import download, search
from workflows.finding.standing import Standing
from workflows.finding.story import Story, find_pair, story_of, uncovered_story
from workflows.finding.timeline import place_of

_FIRST_FEW = 5
_IN_EVERYTHING = (Kind.TOPICS, Kind.DOCUMENTS, Kind.COMMENTS)


@project_page(get=Permission.SEE_COLLECTION, post=Permission.OVERSEE)
def search_page(request: HttpRequest, member: Member) -> HttpResponse:
    cover, query = Cover(member), request.GET.copy()
    if request.method == "POST":
        return _uncover_answered(request, cover)
    if not query.get("kind") and (filters := filters_in(query)):
        query["kind"] = likeliest_kind(member, filters)
    kind, context = query.get("kind", ""), dict[str, Any]()
    try:
        if not kind:
            context = _everything(cover, query.get("q", ""))
        elif "csv" in query:
            return download(cover, read_criteria(member, query))
        else:
            asked = read_criteria(member, query)
            page = counted_page(request, search(cover, asked))
            context = {"page": page, "found": _section(Kind(kind), page, asked.get("q", ""))}
    except Refusal as refusal:
        context = {"problem": str(refusal)}
    if cover.applies and member.can(Permission.OVERSEE) and kind in ("", *LIVE, Kind.GRADES):
        context["is_covered"], context["answered"] = cover.notice()
    context |= search_form.context_of(member, query)
    response = show(request, member, "finding/search.html", **context)
    response.status_code = 400 if "problem" in context else 200
    return response


@project_page(get=Permission.SEE_RESULTS, post=Permission.SEE_RESULTS)
def item_page(request: HttpRequest, member: Member) -> HttpResponse:
    cover = Cover(member)
    pair = find_pair(member.project, request.GET.get("topic", ""), request.GET.get("doc", ""))
    story = (uncovered_story if request.method == "POST" else story_of)(cover, *pair)
    # For others, nothing remembers it: what did would tell whether the pair has an item.
    if request.method == "POST" and member.can(Permission.OVERSEE):
        return HttpResponseRedirect(request.get_full_path())
    display, would_change = display_of(member.project.pk), story.covered == Why.COULD_CHANGE
    context = {
        "story": story,
        "topic": story.topic,
        "texts": [document_of(unit, display) for unit in story.texts],
        "consequences": story.covered and covers.consequences_of_uncovering(cover, *pair),
        "answered": would_change and cover.covering_answers()[1:].exists(),
        "parts": _parts(story),
    }
    return show(request, member, "finding/item.html", **context)


def _parts(story: Story) -> list[tuple[str, Standing, str]]:
    """Each round and chunk, with a chunk's first words. A lone first round needs no list."""
    texts, parts = {unit.pk: unit.text for unit in story.texts}, []
    for each in story.items:
        item = each.item
        opening = Marker("").snippet(texts.get(item.unit_id or 0, "")[item.start : item.end]).text
        parts.append((place_of(item.round, item.chunk_number, item.chunk_count), each, opening))
    return parts if any(place for place, _, _ in parts) else []


def _everything(cover: Cover, words: str) -> dict[str, Any]:
    if not words.strip():
        return {}
    member, sections = cover.member, []
    for kind in (kind for kind in kinds_for(member) if kind in _IN_EVERYTHING):
        query = QueryDict(mutable=True)
        query.update({"kind": kind, "q": words})
        results = search(cover, read_criteria(member, query))
        if count := len(results):
            section = _section(kind, results[0:_FIRST_FEW], words)
            exact = None if results.has_more else count
            sections.append(section | {"count": exact, "has_more": count > _FIRST_FEW})
    return {"sections": sections, "pair": search_form.pair_in(member, words)}


def _section(kind: Kind, hits: Any, words: str) -> dict[str, Any]:
    marker = Marker(words)
    rows = [
        {
            "hit": hit,
            **{name: marker.whole(getattr(hit, name)) for name in ("topic", "doc")},
            **{name: marker.snippet(getattr(hit, name)) for name in ("query", "comment")},
        }
        for hit in hits
    ]
    return {"kind": kind, "rows": rows}


def _uncover_answered(request: HttpRequest, cover: Cover) -> HttpResponse:
    here = request.get_full_path()
    if not is_confirmed(request):
        question, button = "See what others said on all you have answered?", "Show it to me"
        told = covers.consequences_of_uncovering_answered(cover)
        return ask_first(request, cover.member, question, told, button=button, back=here)
    messages.success(request, f"Uncovered {count_of(covers.uncover_answered(cover), 'item')}.")
    return HttpResponseRedirect(here)
