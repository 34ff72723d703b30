"""The address at which people reach an installation, and the proxies that stand before it."""

import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NamedTuple

from qrelsmith.errors import InputError

_ADDRESS = re.compile(
    r"(?P<scheme>https?)://(?P<name>[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:]+\])(?::(?P<port>[0-9]{1,5}))?"
    r"(?P<prefix>(?:/[a-z0-9_~-][a-z0-9_.~-]*)*)/?",
    re.IGNORECASE,
)
_USUAL_PORTS = {"http": 80, "https": 443}


class PublicAddress(NamedTuple):
    scheme: str
    name: str
    host: str
    """The name, with the port unless it is the usual one: as a browser sends it."""
    prefix: str
    """Empty, or like `/qrels`."""

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"


def read_address(text: str) -> PublicAddress:
    fault = InputError(
        "QRELSMITH_URL must look like https://example.org/ or https://example.org/qrels/"
    )
    found = _ADDRESS.fullmatch(text.strip())
    if not found or "_" in found["name"]:
        raise fault
    scheme = found["scheme"].lower()
    port = int(found["port"] or _USUAL_PORTS[scheme])
    try:
        name = found["name"].lower().encode("idna").decode()
    except UnicodeError:
        raise fault from None
    if not 0 < port < 65536:
        raise fault
    host = name if port == _USUAL_PORTS[scheme] else f"{name}:{port}"
    return PublicAddress(scheme, name, host, found["prefix"])


def read_proxies(text: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each, strict=False) for each in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(
            "QRELSMITH_PROXIES must list IP addresses or networks, like 10.0.0.5,172.16.0.0/12"
        ) from None
