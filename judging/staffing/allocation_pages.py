"""Who has which topics, one person's topics, and handing them over."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from judging.staffing import allocating, handing_over
from judging.staffing.changes import Change
from judging.staffing.inputs import GivingInput, ShareInput
from judging.staffing.shortages import stranded_by_allocation
from projects.access import Member, Permission
from projects.errors import Refusal
from projects.models import Project, Role, User
from projects.traits import segment_sizes
from projects.web.confirming import ask_first, is_confirmed
from projects.web.forms import Form
from projects.web.pages import go_to, project_page, show

NOBODY = "*"
"""In a list of receivers. No username is spelt so."""
_SEGMENTS_OFFERED = 40


@project_page(get=Permission.MANAGE, post=Permission.MANAGE)
def allocate(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = Form(GivingInput, request, initial={"topics": request.GET.getlist("topic")})
    if form.is_valid():
        with form.showing_refusals():
            return _make(request, allocating.plan_giving(member, **form.values))
    return show(
        request,
        member,
        "judging/staffing/allocate.html",
        form=form,
        people=allocating.listed(project),
        short=stranded_by_allocation(project),
        segments=_segments(project, form),
    )


@project_page(get=Permission.MANAGE, post=Permission.MANAGE)
def allocation(request: HttpRequest, member: Member, username: str) -> HttpResponse:
    user = allocating.find_person(member.project, username)
    now = allocating.listed_as(member.project, user)
    form = Form(ShareInput, request, initial=now._asdict())
    if form.is_valid():
        with form.showing_refusals():
            return _make(request, allocating.plan_share(member, user, **form.values))
    segments = _segments(member.project, form)
    return show(
        request, member, "judging/staffing/share.html", form=form, allotted=now, segments=segments
    )


@project_page(get=Permission.MANAGE, post=Permission.MANAGE)
def hand_over(request: HttpRequest, member: Member, username: str) -> HttpResponse:
    giver = allocating.find_person(member.project, username)
    others, to = receivers(member.project, giver), request.POST.get("to", "")
    problem, consequences = "", None
    if to := to or ("" if others else NOBODY):
        try:
            planned = handing_over.plan(member, giver, None if to == NOBODY else to)
        except Refusal as refusal:
            problem = str(refusal)
        else:
            consequences = handing_over.consequences_of(planned)
            if is_confirmed(request):
                handing_over.hand_over(planned)
                messages.success(request, " ".join(consequences.changes))
                return go_to("allocate", member)
    return show(
        request,
        member,
        "judging/staffing/hand_over.html",
        person=giver,
        receivers=others,
        to=to,
        nobody=NOBODY,
        problem=problem,
        consequences=consequences,
    )


def receivers(project: Project, giver: User) -> list[str]:
    others = project.memberships.filter(role=Role.ASSESSOR).exclude(user=giver)
    return sorted(others.values_list("user__username", flat=True), key=str.casefold)


def _make(request: HttpRequest, change: Change) -> HttpResponse:
    consequences = allocating.consequences_of(change)
    if allocating.needs_a_look(change) and not is_confirmed(request):
        question = "Change who gets these topics?"
        return ask_first(
            request, change.by, question, consequences, button="Change it", back=request.path
        )
    allocating.allocate(change)
    messages.success(
        request, "The topics are saved." if consequences.changes else "Nothing changed."
    )
    return go_to("allocate", change.by)


def _segments(project: Project, form: Form) -> list[tuple[str, int]]:
    """The largest, and those that are chosen. Any other can be typed."""
    sizes = dict(segment_sizes(project))
    largest = sorted(sizes, key=lambda name: -sizes[name])[:_SEGMENTS_OFFERED]
    chosen = filter(None, form["segments"].value or [])
    return [(name, sizes.get(name, 0)) for name in sorted({*largest, *chosen})]
