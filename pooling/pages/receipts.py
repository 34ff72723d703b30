from uuid import UUID

from django.http import HttpRequest, HttpResponse

from pooling import receipts
from pooling.runs import visible_runs
from projects.access import Member, Permission
from projects.web.downloads import csv_download
from projects.web.pages import page_of, project_page, show

_COLUMNS = ["id", "received", "team", "sent by", "file", "sha256", "late", "outcome", "run"]


@project_page(get=Permission.SEE_RUNS)
def receipt_list(request: HttpRequest, member: Member) -> HttpResponse:
    listed = receipts.visible_receipts(member)
    if "csv" in request.GET:
        rows = (
            [
                *(each.public_id, each.received.isoformat(), each.team_name),
                each.submitted_by and each.submitted_by.username,
                *(each.filename, each.sha256, each.late, each.outcome.value, each.run_name),
            ]
            for each in listed
        )
        return csv_download("receipts.csv", _COLUMNS, rows)
    return show(request, member, "pooling/receipts.html", page=page_of(request, listed))


@project_page(get=Permission.SEE_RUNS)
def receipt_detail(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    receipt = receipts.find_receipt(member, id)
    if "download" in request.GET:
        return receipts.download(receipt)
    return show(
        request,
        member,
        "pooling/receipt.html",
        receipt=receipt,
        facts=receipts.facts_of(receipt),
        run=visible_runs(member).filter(pk=receipt.run_id or 0).first(),
        jobs=[receipt.job] if receipt.job else [],
    )
