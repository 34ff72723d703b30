"""How much and how often an account may send, and anyone may guess. See docs/security.md."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from ipaddress import ip_network

from django.conf import settings
from django.http import HttpRequest

from projects.errors import Refusal
from projects.models import User
from projects.web.tally import Tally, seconds_left

MAX_REQUEST_BYTES = 2 * 1024**3
TOO_LARGE = (
    f"That is more than the limit of {MAX_REQUEST_BYTES // 1024**3} GiB for one upload. "
    "Send the files one at a time, gzipped or in parts."
)
MISSES_A_MINUTE = 60
OWN_PASSWORD_MISSES_A_MINUTE = 10


class TooLarge(Refusal):
    status = 413


class TooOften(Refusal):
    status = 429

    def __init__(self, what: str) -> None:
        seconds = seconds_left()
        super().__init__(f"There have been too many {what}. Try again in {seconds} s.")
        self.headers = {"Retry-After": str(seconds)}


def headers_of(error: Exception) -> dict[str, str]:
    return error.headers if isinstance(error, TooOften) else {}


@cache
def tally() -> Tally:
    return Tally(settings.REDIS_URL, settings.REDIS_PREFIX)


def client_of(request: HttpRequest) -> str:
    """The caller's address. Whoever has one IPv6 address has its whole /64."""
    address: str = request.META.get("REMOTE_ADDR", "")
    if ":" in address:
        return str(ip_network((address.partition("%")[0], 64), strict=False).network_address)
    return address


def count(key: str, most_a_minute: int, what: str) -> None:
    if tally().add(key) > most_a_minute:
        raise TooOften(what)


def count_request(user: User, way: str) -> None:
    """Each way in has its own count, so that a runaway script does not stop its owner's desk."""
    limit = settings.REQUESTS_A_MINUTE
    if tally().add(f"{way}:{user.pk}", batch=limit // 200) > limit:
        raise TooOften("requests from your account")


@contextmanager
def counting_misses(request: HttpRequest, what: str, miss: type[Exception]) -> Iterator[None]:
    """For secrets too long to guess: a right one always works, so nobody can be locked out."""
    try:
        yield
    except miss:
        if tally().add(f"{what}:{client_of(request)}") > MISSES_A_MINUTE:
            raise TooOften(f"unknown {what} from your address") from None
        raise


def check_wrong_passwords(request: HttpRequest) -> None:
    """Past the limit, no password from the address is even looked at."""
    if tally().add(f"passwords:{client_of(request)}", 0) >= MISSES_A_MINUTE:
        raise TooOften("wrong passwords from your address")


def count_wrong_password(request: HttpRequest) -> None:
    tally().add(f"passwords:{client_of(request)}")


@contextmanager
def checking_own_password(user: User) -> Iterator[None]:
    """Or whoever finds a browser signed in could guess the current password at leisure."""
    key = f"own password:{user.pk}"
    if tally().add(key, 0) >= OWN_PASSWORD_MISSES_A_MINUTE:
        raise TooOften("wrong passwords")
    try:
        yield
    except Refusal as refusal:
        if refusal.field == "current_password":
            tally().add(key)
        raise
