"""Headers that no browser would send, through the application that the server runs."""

from itertools import product
from urllib.parse import quote, unquote

import httpx
import pytest

from qrelsmith_site.wsgi import application

# Django's own handler closes the connection after a request, as it does in use.
pytestmark = pytest.mark.django_db(transaction=True)
P = "/projects/trial/"
MULTIPART = "multipart/form-data; boundary=b"
KINDS = ["application/json", "application/x-www-form-urlencoded", MULTIPART]
# Some of these are no text at all, and some can spell a lone surrogate.
CHARSETS = ["hex", "idna", "utf-7", "unicode_escape", "utf-16", "undefined", "unheard-of"]
NAMES = ["Accept", "Authorization", "Cookie", "HX-Current-URL", "Origin", "Referer", "Content-Type"]
VALUES = ["http://[", "\xff \xff", "Token \xff", "a;q=x;b*=c'd'%ff", "9" * 5000]
CSRF = "c" * 32


def caller(**options):
    served = application()

    def unquoting(environ, start_response):
        """httpx passes on only ASCII, so other bytes travel in quotes."""
        if odd := environ.pop("HTTP_ODD", None):
            name, value = unquote(odd).split(":", 1)
            key = name.upper().replace("-", "_")
            environ[key if key == "CONTENT_TYPE" else f"HTTP_{key}"] = value
        return served(environ, start_response)

    transport = httpx.WSGITransport(unquoting)
    return httpx.Client(transport=transport, base_url="http://testserver", **options)


@pytest.fixture
def owner(campaign):
    session = campaign.owner.browser().cookies["sessionid"].value
    return caller(
        headers={"Authorization": f"Token {campaign.owner.token}", "X-CSRFToken": CSRF},
        cookies={"sessionid": session, "csrftoken": CSRF},
    )


def test_a_body_or_address_in_an_odd_charset_is_refused(owner):
    body = '--b\r\nContent-Disposition: form-data; name="name"\r\n\r\n+2AA-\\ud800\r\n--b--\r\n'

    for kind, charset in product(KINDS, CHARSETS):
        sent = {"Content-Type": f"{kind}; charset={charset}"}
        answers = [
            owner.post(f"/api/v1{P}teams/", content=body, headers=sent),
            owner.get(f"/api/v1{P}topics/?q=%2B2AA-%5Cud800", headers=sent),
            owner.post(f"{P}teams/", content=body, headers=sent),
        ]

        assert [(each.status_code, "UTF-8" in each.text) for each in answers] == [(400, True)] * 3


def test_the_usual_charsets_are_read(owner):
    for name, charset in [("Café", "UTF8"), ("Thé", "ISO-8859-1"), ("Tea", '"us-ascii"')]:
        body = f'{{"name": "{name}"}}'.encode(charset.strip('"'))
        sent = {"Content-Type": f"application/json; charset={charset}"}

        assert owner.post(f"/api/v1{P}teams/", content=body, headers=sent).json()["name"] == name


def test_no_odd_charset_in_a_part_of_a_form_causes_a_server_error(owner):
    shapes = ["name*={}", "name=file; filename*={}", "name*={}; filename=a"]

    for shape, charset, path in product(shapes, CHARSETS, [f"/api/v1{P}topics/", f"{P}teams/"]):
        named = shape.format(f"{charset}''%2B2AA-%5Cud800")
        body = f"--b\r\nContent-Disposition: form-data; {named}\r\n\r\n1\ttea\r\n--b--\r\n"
        answer = owner.post(path, content=body, headers={"Content-Type": MULTIPART})

        assert answer.status_code in (200, 202, 400), named


def test_no_odd_header_causes_a_server_error(owner):
    asked = [("GET", f"{P}teams/"), ("POST", f"{P}teams/"), ("POST", f"/api/v1{P}teams/")]
    asked.append(("GET", "/api/v1/docs/"))

    for who, name, value, (method, path) in product([caller(), owner], NAMES, VALUES, asked):
        sent = {"HX-Request": "true", "Odd": quote(f"{name}:{value}")}

        assert who.request(method, path, content="{}", headers=sent).status_code < 500, (name, path)
