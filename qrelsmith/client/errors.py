"""What a `Client` raises. Input that is refused before it is sent is an `InputError`."""

from typing import Any


class ClientError(Exception):
    """`details` is the server's whole answer, or the job; `status` is that of HTTP, if any."""

    def __init__(
        self, message: str, status: int | None = None, details: dict[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.details = status, details or {}


class Refused(ClientError):
    """The request is wrong, or does not fit the project's present state."""


class NotAllowed(ClientError):
    """The token is not valid, or its account lacks the role."""


class NotFound(ClientError):
    """There is no such thing, or the account cannot see it."""


class Unavailable(ClientError):
    """The server cannot be reached or cannot work just now. Trying later may help."""


class JobFailed(ClientError):
    """The work was accepted and then failed, most often because a file was refused."""
