from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from judging.assessors import find_imported
from projects.access import Member, Permission
from projects.consequences import Consequences
from projects.errors import Conflict
from projects.web.forms import Form
from projects.web.pages import address_of, go_to, project_page, show, signed_in
from workflows.privacy import consequences, erasing, exporting
from workflows.privacy.api import account_for
from workflows.privacy.inputs import ErasureInput

_TEMPLATE = "workflows/privacy/erase.html"


@never_cache
@require_GET
def export_account(request: HttpRequest, username: str | None = None) -> HttpResponse:
    by = signed_in(request)
    return exporting.export_account(account_for(by, username), by=by)


@never_cache
@require_http_methods(["GET", "POST"])
def erase_account(request: HttpRequest, username: str | None = None) -> HttpResponse:
    by, form = signed_in(request), Form(ErasureInput, request)
    user = account_for(by, username)
    if form.is_valid():
        with form.showing_refusals():
            erasing.erase_account(user, **form.values, by=by)
            if user == by:
                logout(request)
            messages.success(request, "The account is erased.")
            return redirect("sign-in" if user == by else "accounts")
    context = {
        "name": user.username,
        "form": form,
        "back": reverse("accounts" if username else "account"),
        "export": reverse("export-account", args=[username] if username else []),
        **_told(lambda: consequences.of_erasing_account(user)),
    }
    return render(request, _TEMPLATE, context)


@project_page(get=Permission.MANAGE)
def export_imported(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    return exporting.export_imported(member, find_imported(member.project, id))


@project_page(get=Permission.MANAGE, post=Permission.MANAGE)
def erase_imported(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    assessor, form = find_imported(member.project, id), Form(ErasureInput, request)
    if form.is_valid():
        with form.showing_refusals():
            erasing.erase_imported(member, id, **form.values)
            messages.success(request, "The assessor is erased. Their grades stay.")
            return go_to("imported-assessors", member)
    return show(
        request,
        member,
        _TEMPLATE,
        name=assessor.name,
        form=form,
        back=address_of("imported-assessors", member),
        export=address_of("export-assessor", member, id),
        **_told(lambda: consequences.of_erasing_imported(assessor)),
    )


def _told(work_out: Callable[[], Consequences]) -> dict[str, Any]:
    try:
        return {"consequences": work_out()}
    except Conflict as conflict:
        return {"obstacle": str(conflict)}
