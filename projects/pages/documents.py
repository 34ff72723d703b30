from django.http import HttpRequest, HttpResponse

from projects import documents
from projects.access import Member, Permission
from projects.pages.setup import upload_page
from projects.web.pages import page_of, project_page


@project_page(get=Permission.SEE_COLLECTION, post=Permission.MANAGE)
def document_list(request: HttpRequest, member: Member) -> HttpResponse:
    found = documents.current_documents(member.project, request.GET.get("q", "").strip())
    page = page_of(request, found)
    return upload_page(request, member, "documents", documents.IMPORT_DOCUMENTS, page=page)
