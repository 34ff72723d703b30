from django.http import HttpRequest, HttpResponse

from projects import topic_import, topics
from projects.access import Member, Permission
from projects.inputs import TopicsPageInput
from projects.pages.setup import upload_page
from projects.web.pages import page_of, project_page


@project_page(get=Permission.SEE_COLLECTION, post=Permission.MANAGE)
def topic_list(request: HttpRequest, member: Member) -> HttpResponse:
    page = page_of(request, topics.listed_topics(member.project, request.GET))
    return upload_page(
        request, member, "topics", topic_import.IMPORT_TOPICS, TopicsPageInput, page=page
    )
