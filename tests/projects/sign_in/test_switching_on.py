"""Both are off unless configured, and a bad setting is refused by name."""

import os
import subprocess

import pytest

from qrelsmith.errors import InputError
from qrelsmith_site.provider_and_mail import read_mail, read_provider
from tests.projects.sign_in.conftest import URL
from tests.projects.sign_in.services import mail_server
from tests.serving import COMMAND, environment_for, migrated

GOOD = {
    "QRELSMITH_URL": URL,
    "QRELSMITH_OIDC_ISSUER": "https://login.example.org/realms/staff",
    "QRELSMITH_OIDC_CLIENT_ID": "qrelsmith",
    "QRELSMITH_OIDC_CLIENT_SECRET": "zq-secret",
    "QRELSMITH_EMAIL_URL": "smtp+tls://user:zq-secret@mail.example.org",
    "QRELSMITH_EMAIL_FROM": "qrels@example.org",
}


def test_nothing_shows_by_default(campaign, client):
    browser = campaign.owner.browser()
    invited = browser.post("/projects/trial/people/", {"action": "invite", "roles": "assessor"})
    link = invited.context["new_link"]
    pages = [invited, browser.get("/account/"), client.get(link), client.get("/sign-in/")]

    for word in ("mail", "provider", "connect", "forgot"):
        assert not any(word in page.text.lower() for page in pages), word
    for page in ("callback", "new-account", "forgot"):
        assert client.get(f"/sign-in/{page}/").url == "/sign-in/"
    mailed = campaign.owner.post(f"links/{link.split('/')[-2]}/mail/", address="a@example.org")
    assert mailed.status_code == 409


def test_the_defaults():
    empty = dict.fromkeys(GOOD, "")

    assert (read_provider(empty), read_mail(empty)) == (None, {})
    assert not read_provider(GOOD).admits_anyone
    assert read_provider(GOOD | {"QRELSMITH_OIDC_ADMIT": "anyone"}).admits_anyone
    assert (read_mail(GOOD)["EMAIL_PORT"], read_mail(GOOD)["EMAIL_USE_TLS"]) == (587, True)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name.removeprefix("QRELSMITH_"), "") for name in GOOD),
        ("OIDC_ISSUER", "http://login.example.org"),
        ("OIDC_ISSUER", "login.example.org"),
        ("OIDC_ISSUER", "https://login.example.org:port"),
        ("OIDC_ISSUER", "https://login.example.org/.well-known/openid-configuration"),
        ("OIDC_ADMIT", "true"),
        ("EMAIL_URL", "smtp://user:zq-secret@mail.example.org"),
        ("EMAIL_URL", "smtps://user:zq-secret@mail.example.org"),
        ("EMAIL_URL", "smtp+tls://user:zq-secret/1@mail.example.org"),
        ("EMAIL_URL", "smtp+tls://user:zq-secret%C3%A9@mail.example.org"),
        ("EMAIL_URL", "smtp+tls://user@mail.example.org"),
        ("EMAIL_URL", "smtp+tls://mail..example.org"),
        ("EMAIL_URL", "consolemail://"),
        ("EMAIL_FROM", "Qrels"),
        ("EMAIL_FROM", "a@example.org\nBcc: b@example.org"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(name, value):
    environment = GOOD | {f"QRELSMITH_{name}": value}

    with pytest.raises(InputError, match=f"QRELSMITH_{name}") as refused:
        (read_provider(environment), read_mail(environment))

    assert "zq-secret" not in str(refused.value)


def test_the_operator_sends_a_test_message(tmp_path):
    def run(url):
        mail = {"QRELSMITH_EMAIL_FROM": "qrels@example.org", "QRELSMITH_EMAIL_URL": url}
        return subprocess.run(
            [COMMAND, "test-mail", "operator@example.org", "--data", tmp_path],
            env=environment_for(tmp_path) | mail | {"QRELSMITH_URL": URL},
            capture_output=True,
            text=True,
        )

    migrated(tmp_path)
    with mail_server() as mailbox:
        refused, sent = (run(f"{each}://127.0.0.1:{mailbox.port}") for each in ("imap", "smtp"))

    assert (refused.returncode, sent.returncode) == (2, 0), sent.stderr
    assert refused.stderr.startswith("qrelsmith: QRELSMITH_EMAIL_URL must look like")
    assert [letter.recipients for letter in mailbox.letters] == [["operator@example.org"]]


def test_the_demo_ignores_the_settings_of_a_real_installation(tmp_path, silent_port):
    """A port that is taken stops it once its settings are read."""
    stopped = subprocess.run(
        [COMMAND, "demo", "--data", migrated(tmp_path, sqlite=True), "--port", str(silent_port)],
        env=os.environ | GOOD,
        capture_output=True,
        text=True,
    )

    assert stopped.stderr.startswith("qrelsmith: cannot listen on")
