from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from projects.database import project_in_hand
from projects.errors import Refusal
from projects.web.limits import MAX_REQUEST_BYTES, TOO_LARGE, TooLarge, headers_of
from qrelsmith.errors import InputError


class NoProjectMiddleware(MiddlewareMixin):
    """A thread serves one request after another, and each begins with no project in hand."""

    def process_request(self, request: HttpRequest) -> None:
        project_in_hand.set(0)


class SignInMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: object) -> HttpResponse:  # type: ignore[override]
        htmx = HtmxDetails(request)
        if request.method == "POST" and request.path != reverse("sign-out"):
            messages.warning(request, "You were signed out, so your last action was not saved.")
        # Otherwise htmx would swap the sign-in page into the middle of the one that is open.
        if htmx:
            try:
                open_page = htmx.current_url_abs_path
            except ValueError:  # The header is no address.
                open_page = None
            return HttpResponseClientRedirect(redirect_to_login(open_page or reverse("home")).url)
        return redirect_to_login(request.get_full_path())


class RefusalMiddleware(MiddlewareMixin):
    """Tell the person why a page said no, where no form is there to do it."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        """PostgreSQL cannot even look for text with a NUL, and nothing that is stored has one."""
        fault: Exception
        if "\0" in request.path:
            status, fault = 404, Http404("There is no such thing.")
        elif "%00" in request.META.get("QUERY_STRING", ""):
            status, fault = 400, Refusal("The address holds a NUL character, which is not text.")
        elif _stated_size(request) > MAX_REQUEST_BYTES:
            status, fault = TooLarge.status, TooLarge(TOO_LARGE)
        else:
            return None
        if request.path_info.startswith("/api/"):
            return JsonResponse({"detail": str(fault)}, status=status)
        return self.process_exception(request, fault)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Http404):
            status, heading = 404, "Not found"
        elif isinstance(error, PermissionDenied):
            status, heading = 403, "Not for your role"
        elif isinstance(error, InputError):
            status = error.status if isinstance(error, Refusal) else 400
            heading = "Wait a little" if status == 429 else "That cannot be done"
        else:
            return None
        if HtmxDetails(request):
            told, kind = str(error), "text/plain; charset=utf-8"
        else:
            told = render_to_string("error.html", {"heading": heading, "why": error}, request)
            kind = None
        return HttpResponse(told, status=status, content_type=kind, headers=headers_of(error))


def _stated_size(request: HttpRequest) -> int:
    stated = request.META.get("CONTENT_LENGTH", "")
    return int(stated) if str(stated).isdecimal() else 0
