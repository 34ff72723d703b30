from django.http import Http404, HttpRequest, HttpResponse

from projects.access import Member, Permission
from projects.web.pages import project_page


@project_page(get=Permission.POOL)
def under_way(request: HttpRequest, member: Member, **arguments: object) -> HttpResponse:
    raise Http404
