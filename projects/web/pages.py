"""The frame of a page: its access rule, rendering and paging."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast
from urllib.parse import unquote
from uuid import UUID

from django.conf import settings
from django.core.paginator import Page, Paginator
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseNotAllowed,
    HttpResponseRedirect,
)
from django.shortcuts import render
from django.urls import get_script_prefix, reverse
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme
from rest_framework.request import Request

from projects.access import Member, Permission, member_of
from projects.models import User
from projects.web import limits

View = Callable[..., HttpResponseBase]
ROWS_PER_PAGE = 50
PROJECT = "projects/<slug:slug>"


def project_page(
    *, get: Permission | None = None, post: Permission | None = None
) -> Callable[[View], View]:
    """Hand the view a `Member` in place of the slug. A method with no permission is refused."""
    rules = {method: rule for method, rule in (("GET", get), ("POST", post)) if rule}

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            limits.count_request(signed_in(request), "pages")
            member = member_of(signed_in(request), slug)
            if request.method not in rules:
                return HttpResponseNotAllowed(list(rules))
            member.require(rules[request.method])
            response = view(request, member, **arguments)
            add_never_cache_headers(response)
            return response

        return guarded

    return decorate


def signed_in(request: HttpRequest | Request) -> User:
    """Anonymous callers are turned away before any view that calls this."""
    return cast(User, request.user)


def is_inside(path: str) -> bool:
    """Whether a redirect to it stays in this installation."""
    steps = unquote(path.partition("?")[0].partition("#")[0]).replace("\\", "/").split("/")
    return (
        path.startswith(get_script_prefix())
        and path.isprintable()
        and ".." not in steps
        and url_has_allowed_host_and_scheme(path, None)
    )


def public_url(path: str) -> str:
    """For what leaves the browser. It never comes from a request's Host, which anyone can set."""
    assert settings.PUBLIC_ADDRESS, "The settings allow neither mail nor a provider without it."
    return f"{settings.PUBLIC_ADDRESS.origin}{path}"


def show(request: HttpRequest, member: Member, template: str, /, **context: Any) -> HttpResponse:
    return render(request, template, {"member": member, "project": member.project, **context})


def address_of(page: str, member: Member, *arguments: Any) -> str:
    return reverse(page, args=[member.project.slug, *arguments])


def go_to(page: str, member: Member, *arguments: Any) -> HttpResponse:
    return HttpResponseRedirect(address_of(page, member, *arguments))


def posted(request: HttpRequest, action: str) -> bool:
    return request.method == "POST" and request.POST.get("action") == action


def posted_id(request: HttpRequest) -> UUID:
    try:
        return UUID(request.POST.get("id", ""))
    except ValueError:
        raise Http404("There is no such thing.") from None


def page_of(request: HttpRequest, rows: Any) -> "Page[Any]":
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))
