from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pooling import deadlines, teams
from pooling.submissions import standing_of, terms_of
from pooling.team_inputs import NewTeamInput, SubmissionRulesInput, TeamInput
from projects.access import Permission
from projects.consequences import Consequences
from projects.web.api import PAGING, ProjectView, Shape, paged
from projects.web.confirming import PREVIEW, previewed

TAGS = ["Teams"]


class Team(Shape):
    id = serializers.CharField()
    name = serializers.CharField()
    people = serializers.ListField(child=serializers.CharField())
    invitations = serializers.IntegerField(help_text="Links that are still open.")
    runs = serializers.IntegerField()
    late_runs = serializers.IntegerField()
    extension = serializers.DateTimeField(allow_null=True)
    deadline = serializers.DateTimeField(allow_null=True, help_text="With its extension.")


class OwnStanding(Shape):
    team = serializers.CharField(source="team.name", allow_null=True)
    deadline = serializers.DateTimeField(allow_null=True, help_text="With any extension.")
    runs = serializers.IntegerField(help_text="Those that came on time.")
    runs_left = serializers.IntegerField(allow_null=True)


class SubmissionRules(Shape):
    deadline = serializers.DateTimeField(source="terms.deadline", allow_null=True)
    zone = serializers.CharField(source="terms.zone", help_text="The one that pages show it in.")
    run_limit = serializers.IntegerField(source="terms.run_limit", allow_null=True)
    yours = OwnStanding()


@extend_schema(tags=TAGS)
class Rules(ProjectView):
    rules = {"GET": Permission.SEE_COLLECTION, "PATCH": Permission.MANAGE}
    previews = ("PATCH",)

    @extend_schema(summary="The deadline and the limit on runs", responses=SubmissionRules)
    def get(self, request: Request, slug: str) -> Response:
        terms = terms_of(self.project)
        answer = {"terms": terms, "yours": standing_of(self.member, terms)}
        return Response(SubmissionRules(answer).data)

    @extend_schema(
        summary="Set the deadline or the limit on runs",
        parameters=[PREVIEW],
        request=SubmissionRulesInput,
        responses=SubmissionRules,
    )
    def patch(self, request: Request, slug: str) -> Response:
        asked = self.read(SubmissionRulesInput, partial=True)
        if self.is_preview:
            terms = deadlines.with_rules(self.project, asked)
            return previewed(deadlines.consequences_of(self.project, terms))
        deadlines.set_rules(self.member, asked)
        return self.get(request, slug)


@extend_schema(tags=TAGS)
class Teams(ProjectView):
    rules = {"GET": Permission.MANAGE, "POST": Permission.MANAGE}

    @extend_schema(summary="List teams", parameters=PAGING, responses=paged(Team))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(teams.states_of(self.project), Team)

    @extend_schema(
        summary="Add a team",
        description="An invitation that names a new team adds it too.",
        request=NewTeamInput,
        responses={201: Team},
    )
    def post(self, request: Request, slug: str) -> Response:
        team = teams.add_team(self.member, self.read(NewTeamInput)["name"])
        return Response(Team(teams.state_of(team)).data, status=201)


@extend_schema(tags=TAGS)
class OneTeam(ProjectView):
    rules = dict.fromkeys(("GET", "PATCH", "DELETE"), Permission.MANAGE)
    previews = ("PATCH", "DELETE")

    @extend_schema(summary="A team", operation_id="team", responses=Team)
    def get(self, request: Request, slug: str, id: int) -> Response:
        return Response(Team(teams.state_of(teams.find_team(self.project, id))).data)

    @extend_schema(
        summary="Rename a team, or extend its deadline",
        parameters=[PREVIEW],
        request=TeamInput,
        responses=Team,
    )
    def patch(self, request: Request, slug: str, id: int) -> Response:
        team, asked = teams.find_team(self.project, id), self.read(TeamInput, partial=True)
        name, extension = asked.get("name", team.name), (asked.get("extension"), asked.get("zone"))
        if self.is_preview:
            parts = [teams.consequences_of_renaming(team, name)]
            if "extension" in asked:
                terms = deadlines.with_extension(team, *extension)
                parts.append(deadlines.consequences_of(self.project, terms))
            changes = [sentence for part in parts for sentence in part.changes]
            stays = [sentence for part in parts for sentence in part.stays]
            return previewed(Consequences(changes, stays))
        with transaction.atomic():
            teams.rename_team(self.member, team, name)
            if "extension" in asked:
                deadlines.extend(self.member, team, *extension)
        return self.get(request, slug, id)

    @extend_schema(
        summary="Remove a team; its people and runs stay",
        parameters=[PREVIEW],
        responses={204: None},
    )
    def delete(self, request: Request, slug: str, id: int) -> Response:
        team = teams.find_team(self.project, id)
        if self.is_preview:
            return previewed(teams.consequences_of_removing(team))
        teams.remove_team(self.member, team)
        return Response(status=204)
