"""The page for segments, splits, folds and the seal."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.db.models import Count, Max, Min
from django.http import HttpRequest, HttpResponse

from projects import jobs, splits, traits
from projects.access import Member, Permission
from projects.inputs import DateSplitInput, FoldsInput, OpeningInput, RandomSplitInput, TraitsInput
from projects.traits_download import download_traits
from projects.web.api import Shape
from projects.web.forms import Form
from projects.web.pages import go_to, page_of, project_page, show

MOST_SEGMENTS_SHOWN = 100


def _open(by: Member, *, confirm: bool, reason: str) -> None:
    splits.open_test_split(by, reason=reason)


ACTIONS: dict[str, tuple[type[Shape], Callable[..., object], str]] = {
    "random": (RandomSplitInput, splits.split_at_random, "The topics are split."),
    "date": (DateSplitInput, splits.split_by_date, "The topics are split."),
    "unsplit": (Shape, splits.remove_split, "The split is removed."),
    "deal": (FoldsInput, splits.deal_folds, "The folds are dealt."),
    "undeal": (Shape, splits.remove_folds, "The folds are removed."),
    "seal": (Shape, splits.seal_test_split, "The test split is sealed."),
    "open": (OpeningInput, _open, "The test split is open."),
    "upload": (TraitsInput, partial(jobs.request_import, traits.IMPORT_TRAITS), ""),
}


@project_page(get=Permission.SEE_COLLECTION, post=Permission.MANAGE)
def splits_page(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if "csv" in request.GET:
        return download_traits(project)
    forms = {name: Form(inputs, request, action=name) for name, (inputs, _, _) in ACTIONS.items()}
    for name, (_, act, done) in ACTIONS.items():
        if forms[name].is_valid():
            with forms[name].showing_refusals():
                act(member, **forms[name].values)
                messages.success(request, done)
                return go_to("splits", member)
    state, segments = splits.state_of(project), traits.segment_sizes(project)
    return show(
        request,
        member,
        "projects/splits.html",
        forms=forms,
        # The form that was refused may no longer be on the page.
        refusals=[error for form in forms.values() for error in form.all_errors],
        state=state,
        # The forms are not drawn again when an upload ends.
        may_be_split=bool(state["dev"] or state["test"]) or jobs.pending(project).exists(),
        total=state["dev"] + state["test"] + state["neither"],
        segments=segments[:MOST_SEGMENTS_SHOWN],
        more_segments=len(segments[MOST_SEGMENTS_SHOWN:]),
        dates=project.topics.aggregate(first=Min("date"), last=Max("date"), count=Count("date")),
        jobs=jobs.recent(member, traits.IMPORT_TRAITS),
        page=member.can(Permission.MANAGE) and page_of(request, splits.history(project)),
    )
