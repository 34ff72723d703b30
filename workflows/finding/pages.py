from django.http import HttpRequest, HttpResponse

from projects.access import Member, Permission
from projects.web.pages import go_to, project_page


@project_page(get=Permission.SEE_COLLECTION)
def search_page(request: HttpRequest, member: Member) -> HttpResponse:
    return go_to("documents", member)


@project_page(get=Permission.SEE_RESULTS)
def item_page(request: HttpRequest, member: Member) -> HttpResponse:
    return go_to("documents", member)
