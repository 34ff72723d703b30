from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Permission
from projects.errors import Refusal
from projects.web.api import PAGING, ProjectView
from projects.web.confirming import PREVIEW, previewed
from projects.web.counting import counted_pages_of, counted_response
from qrelsmith.errors import quoted
from workflows.finding import cover as covers
from workflows.finding.cover import Cover
from workflows.finding.criteria import PARAMETERS, Criteria, SearchInput, read_criteria
from workflows.finding.search import download, search
from workflows.finding.shapes import PairInput, PairStory, SearchHit, Uncovered
from workflows.finding.story import find_pair, story_of, uncovered_story

TAGS = ["Finding"]


class _Searching(ProjectView):
    rules = {"GET": Permission.SEE_COLLECTION}

    def criteria(self, *others: str) -> Criteria:
        known = {*PARAMETERS, *others}
        if stray := next((name for name in self.request.GET if name not in known), None):
            raise Refusal(f"There is no filter {quoted(stray)}.")
        return read_criteria(self.member, self.request.GET)


@extend_schema(tags=TAGS)
class Search(_Searching):
    @extend_schema(
        summary="Search topics, documents, items, judgments, comments or released grades",
        parameters=[SearchInput, *PAGING],
        responses=counted_pages_of(SearchHit),
    )
    def get(self, request: Request, slug: str) -> Response:
        asked = self.criteria("page", "page_size")
        return counted_response(request, search(Cover(self.member), asked), SearchHit)


@extend_schema(tags=TAGS)
class SearchDownload(_Searching):
    @extend_schema(
        summary="All that a search finds, as CSV",
        parameters=[SearchInput],
        responses={(200, "text/csv"): str},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        return download(Cover(self.member), self.criteria())


@extend_schema(tags=TAGS)
class UncoverAnswered(ProjectView):
    rules = {"POST": Permission.OVERSEE}
    previews = ("POST",)

    @extend_schema(
        summary="See what others said on all that you have answered, and make your answers final",
        parameters=[PREVIEW],
        request=None,
        responses=Uncovered,
    )
    def post(self, request: Request, slug: str) -> Response:
        cover = Cover(self.member)
        if self.is_preview:
            return previewed(covers.consequences_of_uncovering_answered(cover))
        return Response({"items": covers.uncover_answered(cover)})


@extend_schema(tags=TAGS)
class Pair(ProjectView):
    rules = {"GET": Permission.SEE_RESULTS}

    @extend_schema(
        summary="A topic and a document: its grade, why, and its history",
        parameters=[PairInput],
        responses=PairStory,
    )
    def get(self, request: Request, slug: str) -> Response:
        pair = find_pair(self.project, request.GET.get("topic", ""), request.GET.get("doc", ""))
        return Response(PairStory(story_of(Cover(self.member), *pair)).data)


@extend_schema(tags=TAGS)
class UncoverPair(ProjectView):
    rules = {"POST": Permission.SEE_RESULTS}
    previews = ("POST",)

    @extend_schema(
        summary="See a covered pair, and give up judging it",
        parameters=[PREVIEW],
        request=PairInput,
        responses=PairStory,
    )
    def post(self, request: Request, slug: str) -> Response:
        named, cover = self.read(PairInput), Cover(self.member)
        pair = find_pair(self.project, named["topic"], named["doc"])
        if self.is_preview:
            return previewed(covers.consequences_of_uncovering(cover, *pair))
        return Response(PairStory(uncovered_story(cover, *pair)).data)
