from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from projects import accounts, links
from projects.access import require_administrator
from projects.inputs import LinkInput, PasswordInput, TokenInput
from projects.models import User
from projects.web import limits
from projects.web.api import PAGING, BaseView, Shape, paged
from projects.web.pages import signed_in

TAGS = ["Accounts"]


class Account(Shape):
    username = serializers.CharField()
    administrator = serializers.BooleanField(source="is_superuser")
    suspended = serializers.BooleanField(source="is_suspended")


class UsernameInput(Shape):
    username = serializers.CharField(max_length=150, label="New username")


class AccountInput(UsernameInput):
    administrator = serializers.BooleanField()
    suspended = serializers.BooleanField(
        help_text="While true, no password, provider, session, token or link of theirs works."
    )


class Token(Shape):
    id = serializers.CharField()
    name = serializers.CharField()
    created = serializers.DateTimeField()


class NewToken(Token):
    token = serializers.CharField(help_text="Shown only here; the server keeps a hash.")


class Link(Shape):
    url = serializers.URLField(help_text="Pass it on. It works once.")


class Joined(Shape):
    project = serializers.CharField()


def link_answer(request: Request, path: str) -> Response:
    return Response({"url": request.build_absolute_uri(path)}, status=201)


@extend_schema(tags=TAGS)
class Me(BaseView):
    @extend_schema(summary="Who am I", responses=Account)
    def get(self, request: Request) -> Response:
        return Response(Account(request.user).data)

    @extend_schema(summary="Change my username", request=UsernameInput, responses=Account)
    def patch(self, request: Request) -> Response:
        user = signed_in(request)
        return Response(Account(accounts.rename(user, **self.read(UsernameInput), by=user)).data)


@extend_schema(tags=TAGS)
class MyPassword(BaseView):
    @extend_schema(summary="Change my password", request=PasswordInput, responses={204: None})
    def post(self, request: Request) -> Response:
        with limits.checking_own_password(signed_in(request)):
            accounts.change_password(signed_in(request), **self.read(PasswordInput))
        return Response(status=204)


@extend_schema(tags=TAGS)
class MyTokens(BaseView):
    @extend_schema(summary="List my tokens", parameters=PAGING, responses=paged(Token))
    def get(self, request: Request) -> Response:
        return self.page(signed_in(request).tokens.order_by("created"), Token)

    @extend_schema(summary="Make a token", request=TokenInput, responses={201: NewToken})
    def post(self, request: Request) -> Response:
        token, secret = accounts.create_token(signed_in(request), **self.read(TokenInput))
        return Response({**Token(token).data, "token": secret}, status=201)


@extend_schema(tags=TAGS)
class MyToken(BaseView):
    @extend_schema(summary="Revoke a token", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        get_object_or_404(signed_in(request).tokens, pk=id).delete()
        return Response(status=204)


@extend_schema(tags=TAGS)
class AdministratorView(BaseView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        require_administrator(signed_in(request))


class Accounts(AdministratorView):
    @extend_schema(summary="List all accounts", parameters=PAGING, responses=paged(Account))
    def get(self, request: Request) -> Response:
        return self.page(User.objects.order_by("username"), Account)


class OneAccount(AdministratorView):
    @extend_schema(
        summary="Rename, suspend or promote any account", request=AccountInput, responses=Account
    )
    def patch(self, request: Request, username: str) -> Response:
        asked, by = self.read(AccountInput, partial=True), signed_in(request)
        with transaction.atomic():
            account = get_object_or_404(User, username=username)
            accounts.rename(account, asked.pop("username", username), by=by)
            accounts.set_standing(account, **asked, by=by)
        return Response(Account(account).data)


class AccountInvitations(AdministratorView):
    @extend_schema(summary="Invite someone to no project", request=None, responses={201: Link})
    def post(self, request: Request) -> Response:
        return link_answer(request, links.invite_to_installation(signed_in(request)))


class AccountResetLink(AdministratorView):
    @extend_schema(summary="Make a reset link for any account", request=None, responses={201: Link})
    def post(self, request: Request, username: str) -> Response:
        account = get_object_or_404(User, username=username)
        return link_answer(request, links.reset_link(account, by=signed_in(request)))


@extend_schema(tags=TAGS)
class UseLink(BaseView):
    permission_classes = [AllowAny]

    @extend_schema(
        summary="Use an invitation or a reset link",
        description="`secret` is the link's last part. The answer holds a token for the account.",
        request=LinkInput,
        responses={201: NewToken},
    )
    def post(self, request: Request, secret: str) -> Response:
        with limits.counting_misses(request, "links", Http404):
            user = links.redeem(secret, **self.read(LinkInput))
        token, value = accounts.create_token(user, name="Made with a link")
        return Response({**Token(token).data, "token": value}, status=201)


@extend_schema(tags=TAGS)
class Join(BaseView):
    @extend_schema(summary="Accept an invitation with my account", request=None, responses=Joined)
    def post(self, request: Request, secret: str) -> Response:
        with limits.counting_misses(request, "links", Http404):
            return Response({"project": links.join(secret, signed_in(request)).slug})
