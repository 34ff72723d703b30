"""One member's roles and removal, and the names of imported assessors."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from judging import assessors
from judging.staffing import allocating, leaving
from judging.staffing.allocation_pages import NOBODY, receivers
from judging.staffing.inputs import AssessorNameInput
from judging.staffing.leaving import MemberChange
from projects import links, members
from projects.access import Member, Permission, may_reset_password
from projects.consequences import Consequences
from projects.inputs import RolesInput
from projects.models import Role, User
from projects.web.confirming import is_confirmed
from projects.web.forms import Form
from projects.web.pages import go_to, page_of, posted, project_page, show


@project_page(get=Permission.MANAGE, post=Permission.MANAGE)
def person(request: HttpRequest, member: Member, username: str) -> HttpResponse:
    project, new_link, is_removal = member.project, None, posted(request, "remove")
    # The second half of a double click finds them gone, which is what it asked for.
    find = allocating.find_person if is_removal else members.find_member
    try:
        user = find(project, username)
    except Http404:
        if is_removal and is_confirmed(request):
            return go_to("people", member)
        raise
    now = members.as_member(project, user)
    held = {"roles": now.role_names, "team": now.team and now.team.name}
    form = Form(RolesInput, request, action="roles", initial=held)
    if is_removal or form.is_valid():
        with form.showing_refusals():
            return _change(request, member, user, {"roles": []} if is_removal else form.values)
    if posted(request, "reset"):
        new_link = request.build_absolute_uri(links.reset_link(user, by=member.user))
    return show(
        request,
        member,
        "projects/person.html",
        person=user,
        allotted=allocating.listed_as(project, user),
        teams=project.teams.order_by("name"),
        form=form,
        may_reset=may_reset_password(member.user, user),
        new_link=new_link,
    )


def _change(
    request: HttpRequest, member: Member, user: User, asked: dict[str, Any]
) -> HttpResponse:
    to = request.POST.get("to", "")
    change = leaving.plan(
        member,
        user,
        asked["roles"],
        team=leaving.team_in(asked),
        hand_over=bool(to),
        to=None if to == NOBODY else to,
    )
    if not is_confirmed(request) and (consequences := leaving.consequences_of(change)).changes:
        return _ask_first(request, change, consequences)
    leaving.apply(change)
    messages.success(request, "The changes are saved." if change.roles else f"{user} has left.")
    is_still_owner = user != member.user or Role.OWNER in change.roles
    return go_to("people", member) if is_still_owner else redirect("home")


def _ask_first(request: HttpRequest, change: MemberChange, told: Consequences) -> HttpResponse:
    """As `confirming.ask_first`, with the choice of who takes their topics."""
    user, sent = change.now.user, request.POST
    return show(
        request,
        change.by,
        "judging/staffing/leaving.html",
        person=user,
        is_removal=not change.roles,
        consequences=told,
        fields=[
            (name, value) for name in ("action", "roles", "team") for value in sent.getlist(name)
        ],
        offers_hand_over=change.leaves_topics,
        receivers=receivers(change.by.project, user),
        to=sent.get("to", ""),
        nobody=NOBODY,
    )


@project_page(get=Permission.MANAGE)
def imported_assessors(request: HttpRequest, member: Member) -> HttpResponse:
    page = page_of(request, assessors.imported(member.project).prefetch_related("former_names"))
    return show(request, member, "judging/staffing/imported.html", page=page)


@project_page(post=Permission.MANAGE)
def rename(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    form = Form(AssessorNameInput, request)
    if form.is_valid():
        with form.showing_refusals():
            renamed = assessors.rename_imported(member, id, **form.values)
            messages.success(request, f"The name is now {renamed.name}.")
    for error in form.all_errors:
        messages.error(request, error)
    return go_to("imported-assessors", member)
