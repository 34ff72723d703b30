from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects import accounts, links, members
from projects.access import Permission
from projects.api.accounts import Link, link_answer
from projects.inputs import InvitationInput, MemberInput
from projects.web.api import PAGING, ProjectView, Shape, paged

TAGS = ["People"]


class Member(Shape):
    username = serializers.CharField(source="user.username")
    roles = serializers.ListField(source="role_names", child=serializers.CharField())
    team = serializers.CharField(source="team.name", allow_null=True)


class Invitation(Shape):
    id = serializers.CharField()
    note = serializers.CharField()
    roles = serializers.ListField(child=serializers.CharField())
    team = serializers.CharField(help_text="Empty for none.")
    expires = serializers.DateTimeField()


@extend_schema(tags=TAGS)
class Members(ProjectView):
    rules = {"GET": Permission.MANAGE, "POST": Permission.MANAGE}

    @extend_schema(summary="List members", parameters=PAGING, responses=paged(Member))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(members.members_of(self.project), Member)

    @extend_schema(summary="Give an account a role", request=MemberInput, responses={201: Member})
    def post(self, request: Request, slug: str) -> Response:
        asked = self.read(MemberInput)
        user = accounts.find_user(asked["username"])
        added = members.add_roles(
            self.project, user, [asked["role"]], by=self.member.user, team=asked.get("team", "")
        )
        return Response(Member(added).data, status=201)


@extend_schema(tags=TAGS)
class MemberResetLink(ProjectView):
    rules = {"POST": Permission.MANAGE}

    @extend_schema(summary="Make a reset link for a member", request=None, responses={201: Link})
    def post(self, request: Request, slug: str, username: str) -> Response:
        user = members.find_member(self.project, username)
        return link_answer(request, links.reset_link(user, by=self.member.user))


@extend_schema(tags=TAGS)
class Invitations(ProjectView):
    rules = {"GET": Permission.MANAGE, "POST": Permission.MANAGE}

    @extend_schema(summary="List open invitations", parameters=PAGING, responses=paged(Invitation))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(links.open_invitations(self.project), Invitation)

    @extend_schema(
        summary="Make an invitation link", request=InvitationInput, responses={201: Link}
    )
    def post(self, request: Request, slug: str) -> Response:
        path = links.invite_to_project(self.member, **self.read(InvitationInput))
        return link_answer(request, path)


@extend_schema(tags=TAGS)
class OneInvitation(ProjectView):
    rules = {"DELETE": Permission.MANAGE}

    @extend_schema(summary="Withdraw an invitation", responses={204: None})
    def delete(self, request: Request, slug: str, id: UUID) -> Response:
        links.withdraw_invitation(self.member, id)
        return Response(status=204)
