"""A password or a key for one host, and how it is stored."""

import json
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

HIDDEN = "[hidden]"
# Anything shorter could be a word of a document.
_UNMISTAKABLE = 8


@dataclass(frozen=True)
class Credentials:
    """The origin is sealed in with the secret, so no change to a row can send it elsewhere."""

    origin: str
    header: str
    value: str = field(repr=False)
    password: str = field(default="", repr=False)

    @classmethod
    def basic(cls, origin: str, username: str, password: str) -> "Credentials":
        token = b64encode(f"{username}:{password}".encode()).decode()
        return cls(origin, "Authorization", f"Basic {token}", password)

    @classmethod
    def unsealed(cls, sealed: str) -> "Credentials | None":
        return cls(*parts) if (parts := unseal(sealed)) else None

    def sealed(self) -> str:
        return seal(astuple(self))

    def hide_in_message(self, text: str) -> str:
        """Servers quote what they were sent, above all when they refuse it."""
        for secret in filter(None, (self._token, self.password)):
            # As it is, and as JSON and Python quote it.
            for spelling in (secret, json.dumps(secret)[1:-1], repr(secret)[1:-1]):
                text = text.replace(spelling, HIDDEN)
        return text

    def hide_in_data(self, text: str) -> str:
        return text.replace(self._token, HIDDEN) if len(self._token) >= _UNMISTAKABLE else text

    @property
    def _token(self) -> str:
        """Without a scheme such as Bearer."""
        return self.value.split(maxsplit=1)[-1]


def seal(secrets: Sequence[str]) -> str:
    return _cipher().encrypt(json.dumps(secrets).encode()).decode()


def unseal(sealed: str) -> list[str] | None:
    """None if there are none, or if the installation's secret key has changed since."""
    try:
        return list(json.loads(_cipher().decrypt(sealed)))
    except InvalidToken:
        return None


def _cipher() -> Fernet:
    key = salted_hmac("qrelsmith.credentials", "", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
