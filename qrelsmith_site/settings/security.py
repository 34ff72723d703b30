"""Whom the server answers, and how it guards what it sends. See docs/security.md."""

import os
from datetime import timedelta

from csp.constants import NONE, SELF

from qrelsmith.errors import InputError
from qrelsmith_site.data_folder import secret_key
from qrelsmith_site.public_address import read_address, read_proxies
from qrelsmith_site.settings import base
from qrelsmith_site.settings.stores import DATA_DIR


def _variable(name: str) -> str:
    return os.environ.get(f"QRELSMITH_{name}", "").strip()


def _listed(name: str) -> list[str]:
    return [each.strip() for each in _variable(name).split(",") if each.strip()]


SECRET_KEY = _variable("SECRET_KEY") or secret_key(DATA_DIR)
if _variable("SECRET_KEY") and (len(SECRET_KEY) < 50 or len(set(SECRET_KEY)) < 5):
    raise InputError(
        "QRELSMITH_SECRET_KEY needs at least 50 random characters: try `openssl rand -hex 32`"
    )

# Loading a model downloads and reads files, so no project may name its own.
CROSS_ENCODERS = _listed("CROSS_ENCODERS")
EMBEDDING_MODELS = _listed("EMBEDDING_MODELS")

INSTALLED_APPS = [*base.INSTALLED_APPS, "axes", "csp"]
MIDDLEWARE = [
    "qrelsmith_site.proxies.ProxyMiddleware",
    "csp.middleware.CSPMiddleware",
    *base.MIDDLEWARE,
    "axes.middleware.AxesMiddleware",
]

PUBLIC_ADDRESS = read_address(_variable("URL")) if _variable("URL") else None
PROXIES = read_proxies(_variable("PROXIES") or ("127.0.0.1,::1" if PUBLIC_ADDRESS else ""))
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
_LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]
_HOSTS = _variable("ALLOWED_HOSTS").replace(",", " ").split()
ALLOWED_HOSTS = _HOSTS or _LOOPBACK

if PUBLIC_ADDRESS:
    ALLOWED_HOSTS = [PUBLIC_ADDRESS.name, *_LOOPBACK, *(host for host in _HOSTS if host != "*")]
    CSRF_TRUSTED_ORIGINS = [PUBLIC_ADDRESS.origin]

if PUBLIC_ADDRESS and PUBLIC_ADDRESS.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = PUBLIC_ADDRESS.host
    # Health checks and Prometheus call the server itself, not the proxy.
    SECURE_REDIRECT_EXEMPT = [rf"^({PUBLIC_ADDRESS.prefix[1:]}/)?(healthz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    # HSTS for every subdomain, and in browsers' own lists, is for the domain's owner to choose.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

if PUBLIC_ADDRESS and PUBLIC_ADDRESS.prefix:
    FORCE_SCRIPT_NAME = PUBLIC_ADDRESS.prefix
    STATIC_URL = f"{FORCE_SCRIPT_NAME}/{base.STATIC_URL}"
    SPECTACULAR_SETTINGS = base.SPECTACULAR_SETTINGS | {"SERVERS": [{"url": FORCE_SCRIPT_NAME}]}
    SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{FORCE_SCRIPT_NAME}/"
    # A Django site at the host's root would have the usual names, and its cookies would win.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "qrelsmith-session", "qrelsmith-csrf"
    # Django's cookie for messages always has the path "/".
    MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

CSRF_COOKIE_HTTPONLY = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "connect-src": [SELF],
        # Documents' picture fields may be anywhere, and the API page's icons are data.
        "img-src": [SELF, "https:", "http:", "data:"],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

AUTHENTICATION_BACKENDS = ["projects.web.signing_in.PasswordBackend"]
# By both together, so that a stranger elsewhere locks out only themselves.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False
# People type passwords into the wrong field, and `next` can hold an invitation's secret.
AXES_SENSITIVE_PARAMETERS = ["username", "next"]
AXES_CLIENT_IP_CALLABLE = "projects.web.limits.client_of"
AXES_USERNAME_CALLABLE = "projects.web.signing_in.name_tried"
AXES_LOCKOUT_CALLABLE = "projects.web.signing_in.locked_out"

_RATE = _variable("RATE_LIMIT") or "60000"
if not _RATE.isdecimal() or not int(_RATE):
    raise InputError("QRELSMITH_RATE_LIMIT must be a number of requests a minute, like 6000")
REQUESTS_A_MINUTE = int(_RATE)
