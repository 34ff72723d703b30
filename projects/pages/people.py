from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from projects import accounts, links, members, policy
from projects.access import Member, Permission
from projects.inputs import InvitationInput, MemberInput, PrivacyInput
from projects.models import Role
from projects.web.forms import Form
from projects.web.pages import go_to, posted, posted_id, project_page, show


@project_page(get=Permission.MANAGE, post=Permission.MANAGE)
def people(request: HttpRequest, member: Member) -> HttpResponse:
    project, new_link = member.project, None
    invite = Form(InvitationInput, request, action="invite", initial={"roles": [Role.ASSESSOR]})
    add = Form(MemberInput, request, action="add", initial={"role": Role.ASSESSOR})
    privacy = Form(PrivacyInput, request, action="privacy")
    if privacy.is_valid():
        policy.update_project(member, **privacy.values)
        messages.success(request, "The choice is saved.")
        return go_to("people", member)
    if invite.is_valid():
        new_link = request.build_absolute_uri(links.invite_to_project(member, **invite.values))
    if add.is_valid():
        with add.showing_refusals():
            user = accounts.find_user(add.values["username"])
            team = add.values.get("team", "")
            members.add_roles(project, user, [add.values["role"]], by=member.user, team=team)
            return go_to("people", member)
    if posted(request, "withdraw"):
        links.withdraw_invitation(member, posted_id(request))
        return go_to("people", member)
    return show(
        request,
        member,
        "projects/people.html",
        members=members.members_of(project),
        invitations=links.open_invitations(project),
        teams=project.teams.order_by("name"),
        has_teams=not project.teams_see_each_other or project.teams.exclude(people=None).exists(),
        has_imported=project.assessors.filter(user=None).exclude(name="").exists(),
        invite=invite,
        add=add,
        new_link=new_link,
    )
