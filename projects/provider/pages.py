"""The way to the provider and back."""

import time
from importlib import import_module
from typing import Any
from urllib.parse import quote, unquote, urlencode

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import Resolver404, get_script_prefix, resolve, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from projects import accounts, links
from projects.errors import Refusal
from projects.inputs import CurrentPasswordInput, NewAccountInput
from projects.provider import identities
from projects.provider.identities import Claims
from projects.web import limits
from projects.web.forms import Form
from projects.web.pages import is_inside, signed_in

# A cookie, because sessions are stored, and the place to go next may hold a link's secret.
_NEXT = "qrelsmith-next"
_CONNECTING, _NEWCOMER = "connecting", "newcomer"
_SECONDS_TO_CHOOSE_A_NAME = 15 * 60
_DEPARTURES_A_MINUTE = 300


def leave(request: HttpRequest, then: str, *, connecting: bool = False) -> HttpResponse:
    """With a page, as the CSP's `form-action` stops a form whose answer redirects elsewhere."""
    identities.provider()
    limits.count(f"provider:{limits.client_of(request)}", _DEPARTURES_A_MINUTE, "sign-ins")
    address, state = _client().begin(request, reverse("provider-callback"))
    if connecting:
        request.session[_CONNECTING] = state
    page = render(request, "projects/provider/leaving.html", {"address": address})
    page["Refresh"] = f"0; url={address}"
    page.set_cookie(
        _NEXT,
        quote(then),
        max_age=3600,
        path=reverse("provider-callback"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return page


@login_not_required
@never_cache
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    """It always redirects, so that the code does not stay in the address bar."""
    if settings.PROVIDER is None:
        return redirect("sign-in")
    then = _inside(unquote(request.COOKIES.get(_NEXT, "")))
    state = request.GET.get("state", "")
    is_connecting = request.user.is_authenticated and request.session.get(_CONNECTING) == state
    try:
        claims = _client().finish(request)
        target = _connect(request, claims) if is_connecting else _arrive(request, claims, then)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        target = reverse("account") if is_connecting else _with_next("sign-in", then)
    answer = HttpResponseRedirect(target)
    answer.delete_cookie(_NEXT, path=reverse("provider-callback"))
    return answer


@login_not_required
@never_cache
@require_http_methods(["GET", "POST"])
def new_account(request: HttpRequest) -> HttpResponse:
    then = _inside(request.GET.get("next", ""))
    until, *vouched = request.session.get(_NEWCOMER, [0])
    if settings.PROVIDER is None or until < time.time():
        return HttpResponseRedirect(_with_next("sign-in", then))
    claims, secret = Claims(*vouched), _link_in(then)
    with limits.counting_misses(request, "links", Http404):
        link = links.find_link(secret) if secret else None
    form = Form(NewAccountInput, request, initial={"username": claims.suggested_name})
    if form.is_valid():
        with form.showing_refusals():
            user = identities.create_account(claims, **form.values, invitation=secret)
            del request.session[_NEWCOMER]
            login(request, user)
            return HttpResponseRedirect(links.landing(link) if link else then or reverse("home"))
    context = {"form": form, "link": link, "sign_in": _with_next("sign-in", then)}
    return render(request, "projects/provider/new_account.html", context)


def change_connection(request: HttpRequest, form: Form) -> HttpResponse:
    """For the account's page. The password keeps out whoever finds a browser signed in."""
    user = signed_in(request)
    if user.identity is None:
        accounts.require_password(user, **form.values)
        return leave(request, "", connecting=True)
    identities.disconnect(user, **form.values)
    messages.success(request, "From now on, sign in with your password.")
    return redirect("account")


def connection_form(request: HttpRequest) -> Form:
    """A page that was open in another tab must not do the opposite of what its button says."""
    action = "disconnect" if signed_in(request).identity else "connect"
    return Form(CurrentPasswordInput, request, action=action)


def _connect(request: HttpRequest, claims: Claims) -> str:
    identities.connect(signed_in(request), claims)
    messages.success(request, f"You can now sign in with {identities.provider().name}.")
    return reverse("account")


def _arrive(request: HttpRequest, claims: Claims, then: str) -> str:
    if user := identities.account_of(claims):
        request.session.pop(_NEWCOMER, None)
        login(request, user)
        return then or reverse("home")
    identities.require_welcome(_link_in(then))
    request.session.cycle_key()  # From here on, the session is worth an account.
    request.session[_NEWCOMER] = [time.time() + _SECONDS_TO_CHOOSE_A_NAME, *claims]
    return _with_next("provider-new-account", then)


def _client() -> Any:
    """Authlib is slow to load, and most installations never need it."""
    return import_module("projects.provider.client")


def _inside(path: str) -> str:
    return path if is_inside(path) else ""


def _with_next(page: str, then: str) -> str:
    return f"{reverse(page)}?{urlencode({'next': then})}" if then else reverse(page)


def _link_in(path: str) -> str:
    """The secret, if the path is that of a one-time link."""
    try:
        found = resolve(f"/{path.removeprefix(get_script_prefix())}")
    except Resolver404:
        return ""
    return str(found.kwargs["secret"]) if found.url_name == "link" else ""
