from django.http import HttpRequest, HttpResponse

from projects import documents
from projects.access import Member, Permission
from projects.matches import Marker
from projects.pages.setup import upload_page
from projects.searching import search_documents
from projects.web.counting import counted_page
from projects.web.pages import project_page


@project_page(get=Permission.SEE_COLLECTION, post=Permission.MANAGE)
def document_list(request: HttpRequest, member: Member) -> HttpResponse:
    words = request.GET.get("q", "").strip()
    project = member.project
    found = search_documents(project, words) if words else documents.AllDocuments(project)
    page, marker = counted_page(request, found), Marker(words)
    rows = [
        (unit.doc, marker.snippet(unit.title), marker.snippet(unit.text), unit.text)
        for unit in page
    ]
    kind = documents.IMPORT_DOCUMENTS
    return upload_page(request, member, "documents", kind, page=page, rows=rows, words=words)
