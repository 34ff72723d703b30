"""QRELSMITH_URL, the settings that follow from it, and whom the server believes."""

import os
import subprocess
import sys

import pytest
from django.http import HttpResponse

from qrelsmith.errors import InputError
from qrelsmith_site.proxies import ProxyMiddleware
from qrelsmith_site.public_address import read_address, read_proxies

URL = "https://example.org/qrels/"


def django_admin(folder, *arguments, **variables):
    own = {f"QRELSMITH_{name}": value for name, value in (variables | {"DATA": folder}).items()}
    return subprocess.run(
        [sys.executable, "-m", "django", *arguments, "--settings", "qrelsmith_site.settings"],
        env=os.environ | own,
        capture_output=True,
        text=True,
    )


def test_check_deploy_finds_nothing_with_an_https_address(tmp_path):
    checked = django_admin(tmp_path, "check", "--deploy", URL=URL, SECRET_KEY="0123456789" * 5)

    assert checked.stdout == "System check identified no issues (2 silenced).\n", checked.stderr
    assert not (tmp_path / "secret-key").exists()


@pytest.mark.parametrize(
    ("name", "value"), [("SECRET_KEY", "change-me"), ("RATE_LIMIT", "0"), ("RATE_LIMIT", "10/s")]
)
def test_a_weak_key_or_an_unreadable_limit_is_refused_by_name(tmp_path, name, value):
    checked = django_admin(tmp_path, "check", **{name: value})

    assert f"InputError: QRELSMITH_{name}" in checked.stderr


@pytest.mark.parametrize(
    ("typed", "origin", "prefix"),
    [
        (URL, "https://example.org", "/qrels"),
        (" HTTPS://Example.org:443/Labs/qrels ", "https://example.org", "/Labs/qrels"),
        ("https://example.org", "https://example.org", ""),
        ("http://[::1]:8080/", "http://[::1]:8080", ""),
        ("https://bücher.example/", "https://xn--bcher-kva.example", ""),
    ],
)
def test_an_address_is_read_as_a_browser_would_send_it(typed, origin, prefix):
    address = read_address(typed)

    assert (address.origin, address.prefix) == (origin, prefix)


@pytest.mark.parametrize(
    "typed",
    [
        "example.org/qrels",
        "ftp://example.org",
        "https://",
        "https://name:password@example.org/",
        "https://example.org:99999/",
        *(f"https://example.org/{path}" for path in ("a/../b", "/a", "a b", "a?b", "#a", "%41")),
    ],
)
def test_any_other_address_is_refused(typed):
    with pytest.raises(InputError, match="QRELSMITH_URL must look like"):
        read_address(typed)


def test_a_proxy_is_not_named_by_its_host_name():
    with pytest.raises(InputError, match="QRELSMITH_PROXIES must list IP addresses"):
        read_proxies("nginx")


@pytest.fixture
def arrive(settings, rf):
    settings.PUBLIC_ADDRESS, settings.ALLOWED_HOSTS = read_address(URL), ["*"]
    settings.PROXIES = read_proxies("10.0.0.0/8, ::1")

    def describe(request):
        return HttpResponse(f"{request.META['REMOTE_ADDR']} {request.build_absolute_uri()}")

    def send(peer, **headers):
        return ProxyMiddleware(describe)(rf.get("/", REMOTE_ADDR=peer, headers=headers))

    return send


@pytest.mark.parametrize(
    ("peer", "forwarded", "seen"),
    [
        ("10.0.0.5", "192.0.2.1", "192.0.2.1 https://example.org/"),
        ("::ffff:10.0.0.5", "2001:db8::1", "2001:db8::1 https://example.org/"),
        ("::1", "198.51.100.9, 192.0.2.1, 10.0.0.6", "192.0.2.1 https://example.org/"),
        ("10.0.0.5", "192.0.2.1, unknown", "10.0.0.5 https://example.org/"),
        ("198.51.100.9", "192.0.2.1", "198.51.100.9 http://testserver/"),
    ],
)
def test_forwarded_headers_count_only_as_far_as_named_proxies_vouch(arrive, peer, forwarded, seen):
    assert arrive(peer, x_forwarded_for=forwarded, x_forwarded_proto="https").text == seen


def test_a_proxy_that_is_set_up_wrongly_gets_advice_and_no_endless_redirect(arrive, settings):
    settings.SECURE_SSL_REDIRECT = True

    unnamed = arrive("192.0.2.7", x_forwarded_proto="https")
    silent = arrive("10.0.0.5", x_forwarded_for="192.0.2.1")

    assert unnamed.status_code == silent.status_code == 400
    assert "If 192.0.2.7 is this installation's proxy, add it to QRELSMITH_PROXIES" in unnamed.text
    assert "must send X-Forwarded-Proto" in silent.text
