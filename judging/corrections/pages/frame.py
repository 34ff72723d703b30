"""What the pages for corrections share: their subject, and the way back."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from judging.pages.reading import read_fields
from projects.access import Member
from projects.models import Topic
from projects.topics import topic_named
from projects.web.api import Shape
from projects.web.pages import address_of, is_inside


def subject_of(request: HttpRequest, member: Member, inputs: type[Shape]) -> tuple[Topic, Any]:
    """The topic that the query names, and the query's other fields."""
    asked = read_fields(request.GET.dict(), inputs)
    return topic_named(member.project, asked["topic"]), asked


def way_back(request: HttpRequest, otherwise: str) -> str:
    """`next`, if it is a path on this site."""
    wanted = request.POST.get("next") or request.GET.get("next", "")
    return wanted if is_inside(wanted) else otherwise


def list_address(member: Member, topic: Topic) -> str:
    return f"{address_of('corrections', member)}?{urlencode({'topic': topic.key})}"


def go_back(request: HttpRequest, address: str, said: str) -> HttpResponse:
    messages.success(request, said)
    return HttpResponseRedirect(address)
