from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from projects.accounts import user_of_token
from projects.models import User
from projects.web.limits import counting_misses


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        with counting_misses(request, "tokens", AuthenticationFailed):
            return super().authenticate(request)

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = user_of_token(key)
        if user is None:
            raise AuthenticationFailed("This token is unknown, or has been revoked.")
        return user, None
