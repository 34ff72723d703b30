"""One message, to a real mail server."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ec

from projects.errors import Refusal
from projects.mail.sending import NotSent, send
from tests.projects.sign_in.conftest import use_mail
from tests.projects.sign_in.services import mail_server


@pytest.fixture
def certificate(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    made = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption())
    path = tmp_path / "server.pem"
    path.write_bytes(made.public_bytes(forms.Encoding.PEM) + private)
    return path


@pytest.mark.parametrize(
    ("subject", "read"),
    [
        ("a\r\nBcc: spy@example.org", "a Bcc: spy@example.org"),
        ("=?utf-8?q?hidden?= " * 9 + "end", "=?utf-8?q?hidden?= " * 9 + "end"),
        ("検索 <b>é</b>\u2028\u202e" * 20, " ".join(["検索 <b>é</b>"] * 20)),
    ],
)
def test_text_stays_text(mailbox, subject, read):
    send("reader@example.org", subject, "<b>é</b> & so\n.\nBcc: on\n")

    (letter,) = mailbox.letters
    assert (letter.recipients, letter["Bcc"]) == (["reader@example.org"], None)
    assert (letter["From"], letter["Subject"].lstrip()) == ("Qrels <qrels@example.org>", read)
    assert letter.get_content_type() == "text/plain"
    assert letter.get_content().splitlines() == ["<b>é</b> & so", ".", "Bcc: on"]


@pytest.mark.parametrize(
    "address",
    [
        "", "a@example.org, b@example.org", "a@example.org\n", "A <a@example.org>",
        "=?utf-8?q?b=40other.example?=@example.org", "mıke@example.org", '"a b"@example.org',
    ],
)  # fmt: skip
def test_only_one_plain_address_is_taken(mailbox, address):
    with pytest.raises(Refusal, match="not one mail address"):
        send(address, "Subject", "Body")


def test_nothing_is_sent_inside_a_transaction(mailbox, db):
    with pytest.raises(RuntimeError, match="after the transaction"):
        send("reader@example.org", "Subject", "Body")


def test_a_failure_names_its_cause_and_no_address(
    mailbox, settings, dead_port, silent_port, caplog
):
    settings.EMAIL_TIMEOUT = 0.5
    for url, cause in [
        (f"smtp://127.0.0.1:{mailbox.port}", r"refused the address \(code 550\)"),
        (f"smtp://127.0.0.1:{dead_port}", "could not be reached"),
        (f"smtp://127.0.0.1:{silent_port}", "did not answer in time"),
        (f"smtp+tls://127.0.0.1:{mailbox.port}", "lacks the TLS"),
    ]:
        use_mail(settings, url)
        with pytest.raises(NotSent, match=cause):
            send("refused@example.org", "Subject", "Body")

    assert caplog.text.count("was not sent") == 4
    assert "refused@" not in caplog.text


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("scheme", "option"), [("tls", "tls_context"), ("ssl", "ssl")])
def test_the_certificate_and_the_password_are_checked(
    settings, certificate, monkeypatch, scheme, option
):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=tuple(given) == (b"me@example.org", b"p/ss#"), handled=False)

    def attempt(password):
        use_mail(settings, f"smtp+{scheme}://me%40example.org:{password}@127.0.0.1:{box.port}")
        send("reader@example.org", "Subject", "Body")

    with mail_server(**{option: context}, authenticator=check, auth_require_tls=False) as box:
        with pytest.raises(NotSent, match="certificate is not trusted"):
            attempt("p%2Fss%23")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with pytest.raises(NotSent, match="refused the user and password"):
            attempt("wrong")
        attempt("p%2Fss%23")

    assert len(box.letters) == 1
