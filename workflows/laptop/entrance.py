"""The link that opens the desk without a password. It works only while its command runs."""

import secrets

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from projects.access import Member


def open_entrance(me: Member) -> str:
    key = secrets.token_urlsafe(16)
    settings.LAPTOP = {"key": key, "me": me}
    return reverse("laptop-entrance", args=[key])


@login_not_required
def enter(request: HttpRequest, key: str) -> HttpResponse:
    laptop = settings.LAPTOP
    if not (laptop and secrets.compare_digest(key.encode(), laptop["key"].encode())):
        raise Http404("Use the link that `qrelsmith judge` printed when it started.")
    login(request, laptop["me"].user)
    return redirect("judge", laptop["me"].project.slug)
