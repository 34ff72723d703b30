from typing import Any

from django.http import HttpRequest, HttpResponse

from projects import jobs, topic_import, topics
from projects.access import Member, Permission
from projects.exclusions import exclusions_of
from projects.inputs import TopicsPageInput
from projects.models import Project, Split
from projects.pages.setup import upload_page
from projects.topic_inputs import PastedTopicsInput
from projects.traits import segment_sizes
from projects.web.forms import Form
from projects.web.pages import go_to, page_of, project_page

_EXCLUDED = {"true": "Excluded", "false": "Not excluded"}


@project_page(get=Permission.SEE_COLLECTION, post=Permission.MANAGE)
def topic_list(request: HttpRequest, member: Member) -> HttpResponse:
    pasted = Form(PastedTopicsInput, request, action="paste")
    if pasted.is_valid():
        jobs.request_import(topic_import.IMPORT_TOPICS, member, **pasted.values)
        return go_to("topics", member)
    return upload_page(
        request,
        member,
        "topics",
        topic_import.IMPORT_TOPICS,
        TopicsPageInput,
        pasted=pasted,
        page=page_of(request, topics.listed_topics(member.project, request.GET)),
        filters=_filters(request, member.project),
        is_filtered=any(map(request.GET.get, ("q", "split", "segment", "excluded"))),
    )


def _filters(request: HttpRequest, project: Project) -> list[dict[str, Any]]:
    """Only those that would tell some topics from others."""
    has_splits = project.topics.exclude(split="").exists()
    has_excluded = exclusions_of(project).filter(doc="").exists()
    offered = [
        ("split", "Any split", dict(Split.choices) if has_splits else {}),
        ("segment", "Any segment", {name: name for name, _ in segment_sizes(project)}),
        ("excluded", "Excluded or not", _EXCLUDED if has_excluded else {}),
    ]
    return [
        {"name": name, "choices": {"": every, **choices}, "chosen": request.GET.get(name, "")}
        for name, every, choices in offered
        if choices
    ]
