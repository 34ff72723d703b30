"""Signing in, one-time links, one's own account, and the administrator's list of accounts."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from projects import accounts, links
from projects.access import require_administrator
from projects.api.accounts import UsernameInput
from projects.inputs import LinkInput, OwnAddressInput, PasswordInput, TokenInput
from projects.mail import own_address
from projects.mail import pages as mail_pages
from projects.models import User
from projects.provider import pages as provider_pages
from projects.web import limits
from projects.web.forms import Form
from projects.web.pages import page_of, posted, posted_id, signed_in
from projects.web.signing_in import SignIn

_STANDINGS = {
    "suspend": ({"suspended": True}, "is shut out. Their roles and judgments stay"),
    "reinstate": ({"suspended": False}, "can sign in again"),
    "promote": ({"administrator": True}, "is now an administrator"),
    "demote": ({"administrator": False}, "is no longer an administrator"),
}

sign_in = SignIn.as_view()
# Or a person whose sign-in has run out would be sent back here, by GET, after the next one.
sign_out = login_not_required(LogoutView.as_view())


@login_not_required
@never_cache
def use_link(request: HttpRequest, secret: str) -> HttpResponse:
    with limits.counting_misses(request, "links", Http404):
        link = links.find_link(secret)
    if posted(request, "join") and request.user.is_authenticated:
        return redirect("overview", links.join(secret, signed_in(request)).slug)
    if posted(request, "mail") and request.user.is_authenticated:
        return mail_pages.pass_link_on(request, secret)
    form = Form(LinkInput, request, action="redeem")
    if posted(request, "provider"):
        with form.showing_refusals():
            return provider_pages.leave(request, request.path)
    if form.is_valid():
        with form.showing_refusals():
            login(request, links.redeem(secret, **form.values))
            return redirect(links.landing(link))
    return render(request, "projects/link.html", {"link": link, "form": form})


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user, new_token = signed_in(request), None
    password_form = Form(PasswordInput, request, action="password")
    token_form = Form(TokenInput, request, action="token")
    name_form = Form(UsernameInput, request, action="rename", initial={"username": user.username})
    address_form = Form(OwnAddressInput, request, action="address")
    connection_form = provider_pages.connection_form(request)
    if answer := mail_pages.change_address(request, address_form):
        return answer
    if connection_form.is_valid():
        with connection_form.showing_refusals(), limits.checking_own_password(user):
            return provider_pages.change_connection(request, connection_form)
    if name_form.is_valid():
        with name_form.showing_refusals():
            accounts.rename(user, **name_form.values, by=user)
            messages.success(request, f"From now on, sign in as {user.username}.")
            return redirect("account")
    if password_form.is_valid():
        with password_form.showing_refusals(), limits.checking_own_password(user):
            accounts.change_password(user, **password_form.values)
            update_session_auth_hash(request, user)
            messages.success(request, "Your password is changed.")
            return redirect("account")
    if token_form.is_valid():
        _, new_token = accounts.create_token(user, **token_form.values)
    if posted(request, "revoke"):
        user.tokens.filter(pk=posted_id(request)).delete()
        messages.success(request, "The token is revoked.")
        return redirect("account")
    context = {
        "password_form": password_form,
        "token_form": token_form,
        "name_form": name_form,
        "address_form": address_form,
        "awaited_address": settings.SENDS_MAIL and own_address.awaited(user),
        "connection_form": connection_form,
        "new_token": new_token,
        "tokens": user.tokens.order_by("created"),
    }
    return render(request, "projects/account.html", context)


@never_cache
def all_accounts(request: HttpRequest) -> HttpResponse:
    user, path = signed_in(request), None
    require_administrator(user)
    if posted(request, "invite"):
        path = links.invite_to_installation(user)
    if posted(request, "reset"):
        path = links.reset_link(accounts.find_user(request.POST.get("username", "")), by=user)
    if change := _STANDINGS.get(request.POST.get("action", "")):
        changed = accounts.find_user(request.POST.get("username", ""))
        accounts.set_standing(changed, **change[0], by=user)
        messages.success(request, f"{changed.username} {change[1]}.")
        return redirect(request.get_full_path())
    name_form = Form(UsernameInput, request, action="rename")
    if name_form.is_valid():
        with name_form.showing_refusals():
            renamed = accounts.find_user(request.POST.get("account", ""))
            accounts.rename(renamed, **name_form.values, by=user)
            messages.success(request, f"Tell them to sign in as {renamed.username} from now on.")
            return redirect(request.get_full_path())
    context = {
        "name_form": name_form,
        "page": page_of(request, User.objects.order_by("username")),
        "new_link": path and request.build_absolute_uri(path),
    }
    return render(request, "projects/accounts.html", context)
