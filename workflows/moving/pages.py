from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from projects.access import Member, Permission, require_administrator
from projects.errors import Refusal
from projects.web import limits
from projects.web.forms import Form
from projects.web.pages import posted, project_page, show, signed_in
from qrelsmith.errors import InputError
from qrelsmith.wording import count_of
from workflows.moving import exporting, importing, reading
from workflows.moving.importing import Arrival
from workflows.moving.inputs import ArchiveInput

_ACCOUNT_OF = "account-of:"


@project_page(get=Permission.OVERSEE, post=Permission.OVERSEE)
def export_project(request: HttpRequest, member: Member) -> HttpResponseBase:
    if request.method == "POST":
        return exporting.download(member)
    told = exporting.consequences_of_exporting(member)
    return show(request, member, "workflows/moving/export.html", consequences=told)


@require_http_methods(["GET", "POST"])
def import_project(request: HttpRequest) -> HttpResponse:
    """The file is sent for each step, so that no copy waits on the server in between."""
    user, form, found = signed_in(request), Form(ArchiveInput, request), None
    limits.count_request(user, "pages")
    require_administrator(user)
    same = {
        name.removeprefix(_ACCOUNT_OF): account
        for name in request.POST
        if name.startswith(_ACCOUNT_OF) and (account := request.POST.get(name, "").strip())
    }
    if form.is_valid():
        file, slug = form.values["file"], form.values["slug"]
        with form.showing_refusals():
            try:
                with reading.opened(file.file, file.name) as archive:
                    found = importing.look_inside(archive, slug=slug, same={})
                    importing.require_room(found)
                    if posted(request, "import"):
                        arrival = importing.look_inside(archive, slug=slug, same=same)
                        return _go_on(request, importing.import_project(archive, arrival, by=user))
            except InputError as error:
                raise error if isinstance(error, Refusal) else Refusal(str(error)) from None
    people = [(person, same.get(person.name, "")) for person in found.people] if found else []
    context = {"form": form, "found": found, "people": people, "account_of": _ACCOUNT_OF}
    return render(request, "workflows/moving/import.html", context)


def _go_on(request: HttpRequest, arrival: Arrival) -> HttpResponse:
    messages.success(request, f"{arrival.name} has been imported, at projects/{arrival.slug}/.")
    for note in arrival.notes:
        messages.warning(request, f"{note}.")
    if new := sum(person.user is None for person in arrival.people):
        made = count_of(new, "new account")
        messages.warning(request, f"It brought {made}. Give each a reset link, to sign in with.")
    address = reverse("accounts" if new else "home")
    return HttpResponseClientRedirect(address) if HtmxDetails(request) else redirect(address)
