from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from projects.inputs import MailAddressInput
from projects.mail import mailed_links, own_address
from projects.web import limits
from projects.web.forms import Form
from projects.web.pages import posted, signed_in

_RESETS_A_MINUTE = 10


@login_not_required
@never_cache
@require_http_methods(["GET", "POST"])
def forgot_password(request: HttpRequest) -> HttpResponse:
    if not settings.SENDS_MAIL:
        return redirect("sign-in")
    form = Form(MailAddressInput, request)
    if form.is_valid():
        limits.count(f"resets:{limits.client_of(request)}", _RESETS_A_MINUTE, "requests for links")
        with form.showing_refusals():
            mailed_links.help_forgetful(**form.values)
            messages.success(
                request,
                "If an account with a password has that address, a link is on its way. "
                "At most one is sent in ten minutes. If none comes, ask your project's owner.",
            )
            return redirect("sign-in")
    return render(request, "projects/mail/forgot.html", {"form": form})


def pass_link_on(request: HttpRequest, secret: str) -> HttpResponse:
    """For a link's own address. htmx swaps the form in, so that the link stays in sight."""
    form, sent_to = Form(MailAddressInput, request), None
    if form.is_valid():
        with form.showing_refusals():
            mailed_links.pass_on(secret, **form.values, by=signed_in(request))
            sent_to = form.values["address"]
    context = {"mail_form": form, "sent_to": sent_to, "new_link": request.build_absolute_uri()}
    return render(request, "projects/mail/pass_on.html", context)


def change_address(request: HttpRequest, form: Form) -> HttpResponse | None:
    """For the account's page: an answer, if one of the address's forms was posted and is done."""
    user = signed_in(request)
    if posted(request, "confirm-address"):
        own_address.confirm(user, request.POST.get("secret", ""))
        messages.success(request, "Your address is confirmed.")
        return redirect("account")
    if posted(request, "remove-address"):
        own_address.remove(user)
        messages.success(request, "Your address is removed.")
        return redirect("account")
    if form.is_valid():
        with form.showing_refusals(), limits.checking_own_password(user):
            own_address.propose(user, **form.values)
            messages.success(request, f"Open the link sent to {form.values['address']}.")
            return redirect("account")
    return None
