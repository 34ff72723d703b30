"""Which addresses a secret may be sent to. The settings use this, so it imports no model."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

_ATOM = r"[a-zA-Z0-9!#$%&'*+/=^_`{|}~-]+"
_LABEL = r"[a-zA-Z0-9-]{1,63}"
_MAIL_ADDRESS = re.compile(rf"{_ATOM}(\.{_ATOM})*@{_LABEL}(\.{_LABEL})*")


def is_mail_address(text: str) -> bool:
    """One mailbox, with no quotes, encoded words or look-alike letters to be read as another."""
    return len(text) <= 254 and bool(_MAIL_ADDRESS.fullmatch(text))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_private_channel(url: object) -> bool:
    """HTTPS, or HTTP that does not leave the machine."""
    if not isinstance(url, str) or not re.fullmatch(r"[!-~]+", url) or set(url) & set("#\\"):
        return False
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or "@" in parts.netloc:
            return False
    except ValueError:
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))
