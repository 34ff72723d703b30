from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from pooling import deadlines, teams
from pooling.instants import AOE, label_of, places
from pooling.submissions import terms_of
from pooling.team_inputs import (
    InstantPageInput,
    NewTeamInput,
    RulesPageInput,
    TeamInvitationInput,
    as_typed,
    typed_instant,
)
from projects import links, policy
from projects.access import Member, Permission
from projects.consequences import Consequences
from projects.models import Role
from projects.web.confirming import ask_first, is_confirmed
from projects.web.forms import Form
from projects.web.pages import go_to, posted, project_page, show


@project_page(get=Permission.MANAGE, post=Permission.MANAGE)
def team_list(request: HttpRequest, member: Member) -> HttpResponse:
    project, terms, new_link = member.project, terms_of(member.project), None
    zone = terms.zone if terms.deadline else AOE
    now = {**as_typed(terms.deadline, zone), "run_limit": terms.run_limit}
    rules = Form(RulesPageInput, request, action="rules", initial=now)
    invite = Form(TeamInvitationInput, request, action="invite")
    if rules.is_valid():
        with rules.showing_refusals():
            asked = {**rules.values, "deadline": typed_instant(rules.values)}
            told = deadlines.consequences_of(project, deadlines.with_rules(project, asked))
            if page := _asking(request, member, "Change the deadline or the limit?", told):
                return page
            deadlines.set_rules(member, asked)
            messages.success(request, "The deadline and the limit are saved.")
            return go_to("teams", member)
    if posted(request, "private"):
        policy.update_project(member, teams_see_each_other=False)
        messages.success(request, "Each team now sees only its own runs and scores.")
        return go_to("teams", member)
    if invite.is_valid():
        path = links.invite_to_project(member, roles=[Role.RESEARCHER], **invite.values)
        new_link = request.build_absolute_uri(path)
    states = teams.states_of(project)
    return show(
        request,
        member,
        "pooling/teams.html",
        teams=states,
        rows=[(each, each.deadline and terms.spelled(each.deadline)) for each in states],
        terms=terms,
        due=terms.deadline and terms.spelled(terms.deadline),
        rules=rules,
        zones=_zones(zone),
        invite=Form(TeamInvitationInput, request, action="another") if new_link else invite,
        new_link=new_link,
        invited=new_link and invite.values["team"],
    )


@project_page(get=Permission.MANAGE, post=Permission.MANAGE)
def team_detail(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    project, terms = member.project, terms_of(member.project)
    if posted(request, "remove") and not project.teams.filter(pk=id).exists():
        return go_to("teams", member)
    team = teams.find_team(project, id)
    state = teams.state_of(team)
    naming = Form(NewTeamInput, request, action="rename", initial={"name": team.name})
    now = as_typed(state.extension, terms.zone)
    extension = Form(InstantPageInput, request, action="extend", initial=now)
    if naming.is_valid():
        with naming.showing_refusals():
            told = teams.consequences_of_renaming(team, naming.values["name"])
            if page := _asking(request, member, f"Rename {team.name}?", told, "Rename it"):
                return page
            teams.rename_team(member, team, naming.values["name"])
            messages.success(request, f"The team is called {team.name}.")
            return go_to("teams", member)
    if extension.is_valid():
        with extension.showing_refusals():
            asked = typed_instant(extension.values), extension.values.get("zone")
            told = deadlines.consequences_of(project, deadlines.with_extension(team, *asked))
            if page := _asking(request, member, f"Change the deadline of {team.name}?", told):
                return page
            deadlines.extend(member, team, *asked)
            messages.success(request, f"The deadline of {team.name} is saved.")
            return go_to("teams", member)
    if posted(request, "remove"):
        told = teams.consequences_of_removing(team)
        if page := _asking(request, member, f"Remove {team.name}?", told, "Remove it"):
            return page
        teams.remove_team(member, team)
        messages.success(request, f"{team.name} is removed.")
        return go_to("teams", member)
    return show(
        request,
        member,
        "pooling/team.html",
        team=state,
        due=state.deadline and terms.spelled(state.deadline),
        terms=terms,
        naming=naming,
        extension=extension,
        zones=_zones(terms.zone),
    )


def _asking(
    request: HttpRequest,
    member: Member,
    question: str,
    told: Consequences,
    button: str = "Change it",
) -> HttpResponse | None:
    if not told.changes or is_confirmed(request):
        return None
    return ask_first(request, member, question, told, button=button, back=request.path)


def _zones(present: str) -> dict[str, str]:
    zones = {zone: label_of(zone) for zone in (AOE, "UTC", present, *places())}
    return zones | {AOE: f"{zones[AOE]} (UTC\N{MINUS SIGN}12)"}
