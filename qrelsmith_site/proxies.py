"""What a proxy says of a request is believed only if the installation names that proxy."""

from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest

_SCHEME, _CLIENTS = "HTTP_X_FORWARDED_PROTO", "HTTP_X_FORWARDED_FOR"


class ProxyMiddleware:
    """Comes first, so that all else sees the client's address and the public host."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        headers, public = request.META, settings.PUBLIC_ADDRESS
        if _SCHEME not in headers and _CLIENTS not in headers:
            return self.get_response(request)
        peer = headers["REMOTE_ADDR"]
        if _is_proxy(_address(peer)):
            headers["REMOTE_ADDR"] = _client(headers.get(_CLIENTS, ""), peer)
            if public:
                headers["HTTP_HOST"] = public.host
            advice = "The proxy must send X-Forwarded-Proto."
        else:
            headers.pop(_SCHEME, None)
            headers.pop(_CLIENTS, None)
            advice = f"If {peer} is this installation's proxy, add it to QRELSMITH_PROXIES."
        if settings.SECURE_SSL_REDIRECT and _SCHEME not in headers:
            # A redirect to HTTPS would come back the same way, for ever.
            return HttpResponseBadRequest(advice, content_type="text/plain; charset=utf-8")
        return self.get_response(request)


def _client(forwarded: str, peer: str) -> str:
    """Each proxy appends whom it heard from. What stands before a stranger is their own claim."""
    client = peer
    for hop in map(_address, reversed(forwarded.split(","))):
        if hop is None:
            break
        client = str(hop)
        if not _is_proxy(hop):
            break
    return client


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip().partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_proxy(address: IPv4Address | IPv6Address | None) -> bool:
    return address is not None and any(address in network for network in settings.PROXIES)
