"""Signing in with a password, and what django-axes needs to limit it."""

from typing import Any

from axes.backends import AxesStandaloneBackend
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from projects import accounts
from projects.errors import Refusal
from projects.models import User
from projects.prepared import first, prepared
from projects.provider.pages import leave
from projects.web import limits
from projects.web.pages import is_inside, posted


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        found = accounts.user_named(typed)
        return found.username if found else typed


class SignIn(LoginView):
    template_name = "projects/sign_in.html"
    form_class = SignInForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not posted(request, "provider"):
            return super().post(request, *args, **kwargs)
        try:
            return leave(request, self.get_redirect_url())
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(request.get_full_path())

    def get_redirect_url(self) -> str:
        """Django keeps to the host, which other sites may share."""
        wanted = super().get_redirect_url()
        return wanted if is_inside(wanted) else ""


class PasswordBackend(AxesStandaloneBackend, ModelBackend):
    """Both in one, as `login` must be told which backend to use where there are several."""

    def authenticate(  # type: ignore[override]
        self, request: HttpRequest, **credentials: Any
    ) -> User | None:
        limits.check_wrong_passwords(request)
        AxesStandaloneBackend.authenticate(self, request, **credentials)
        user = ModelBackend.authenticate(self, request, **credentials)
        if user is None:
            limits.count_wrong_password(request)
        return user

    def get_user(self, user_id: int) -> User | None:
        return first(_active(user_id))


@prepared
def _active(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk, is_active=True)


def name_tried(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Without case, so that a name with no account is locked just as one with an account is."""
    return str((credentials or {}).get("username") or "").casefold()


def locked_out(request: HttpRequest, response: HttpResponse, credentials: object) -> HttpResponse:
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    why = (
        "There have been too many wrong passwords for this username from your address. "
        f"Try again in {seconds // 60} minutes, or ask your project's owner for a reset link, "
        "which works at once."
    )
    page = render(request, "error.html", {"heading": "Wait a little", "why": why}, status=429)
    page["Retry-After"] = str(seconds)
    return page
