import socket
from types import SimpleNamespace

import pytest

from projects import accounts
from projects.web import tally
from qrelsmith_site.provider_and_mail import read_mail, read_provider
from qrelsmith_site.public_address import read_address
from tests.campaign import Person
from tests.projects.sign_in.services import mail_server, provider_running

URL = "https://qrels.example.org"
CALLBACK = f"{URL}/sign-in/callback/"
PASSWORD = "a long first password"


def with_password(name, **fields):
    person = Person(name)
    person.user.password = accounts.hash_password(PASSWORD)
    for field, value in fields.items():
        setattr(person.user, field, value)
    person.user.save()
    return person


def name_in(browser):
    return browser.get("/api/v1/me/").json().get("username")


def use_provider(settings, issuer, client_id, client_secret):
    values = {"ISSUER": issuer, "CLIENT_ID": client_id, "CLIENT_SECRET": client_secret}
    variables = {f"QRELSMITH_OIDC_{name}": value for name, value in values.items()}
    settings.PUBLIC_ADDRESS = read_address(URL)
    settings.PROVIDER = read_provider(
        variables | {"QRELSMITH_URL": URL, "QRELSMITH_OIDC_NAME": "Staff <ID>"}
    )


def use_mail(settings, url):
    variables = {"QRELSMITH_EMAIL_URL": url, "QRELSMITH_EMAIL_FROM": "Qrels <qrels@example.org>"}
    for name, value in read_mail(variables | {"QRELSMITH_URL": URL}).items():
        setattr(settings, name, value)
    settings.PUBLIC_ADDRESS, settings.SENDS_MAIL = read_address(URL), True


@pytest.fixture(scope="package")
def shared_provider():
    with provider_running() as provider:
        yield provider


@pytest.fixture
def provider(shared_provider, settings, db):
    shared_provider.behave()
    use_provider(settings, shared_provider.issuer, *shared_provider.register(CALLBACK))
    return shared_provider


@pytest.fixture
def mailbox(settings):
    with mail_server() as mailbox:
        use_mail(settings, f"smtp://127.0.0.1:{mailbox.port}")
        yield mailbox


@pytest.fixture
def dead_port():
    """Held by the test, and refusing connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def silent_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.fixture
def one_minute(monkeypatch):
    monkeypatch.setattr(tally, "time", SimpleNamespace(time=lambda: 0.0, monotonic=lambda: 0.0))
