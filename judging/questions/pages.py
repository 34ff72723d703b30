"""The page on which owners and adjudicators answer questions."""

from django.http import HttpRequest, HttpResponse

from judging.pages.reading import read_fields
from judging.questions.asking import ANSWERING
from judging.questions.inputs import QuestionFilter
from projects.access import Member
from projects.web.pages import project_page, show


@project_page(get=ANSWERING, post=ANSWERING)
def questions(request: HttpRequest, member: Member) -> HttpResponse:
    topic = read_fields(request.GET, QuestionFilter)["topic"]
    return show(request, member, "judging/questions.html", topic=topic)
