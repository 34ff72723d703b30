from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from rest_framework import serializers

from projects.access import require_administrator
from projects.outgoing import hosts
from projects.outgoing.api import HostInput
from projects.web.api import Shape
from projects.web.forms import Form
from projects.web.pages import page_of, signed_in


class _Withdrawal(Shape):
    id = serializers.IntegerField()


@never_cache
def host_list(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    require_administrator(user)
    form = Form(HostInput, request, action="allow", initial={"url": request.GET.get("url")})
    withdrawal = Form(_Withdrawal, request, action="withdraw")
    if form.is_valid():
        with form.showing_refusals():
            messages.success(request, f"{hosts.allow(user, **form.values).origin} is allowed.")
            return redirect("hosts")
    if withdrawal.is_valid():
        host = hosts.withdraw(user, **withdrawal.values)
        messages.success(request, f"{host.origin} is no longer called.")
        return redirect("hosts")
    context = {"form": form, "page": page_of(request, hosts.allowed_hosts())}
    return render(request, "projects/hosts.html", context)
