"""An OpenID Connect provider (oidc-provider-mock) and a mail server (aiosmtpd), on loopback."""

import asyncio
import json
import re
import threading
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from email import message_from_bytes, policy
from hashlib import sha256
from operator import attrgetter
from unittest.mock import patch

import flask
import httpx
import oidc_provider_mock
from aiosmtpd.smtp import SMTP
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from joserfc import jws, jwt
from joserfc.jwk import RSAKey
from oidc_provider_mock._app import OpenIDCode
from werkzeug.serving import make_server


class Provider:
    """`claims`, `signer` and `replies` make it misbehave. It is also made to check PKCE."""

    def __init__(self):
        self.app = oidc_provider_mock.app(require_client_registration=True, require_nonce=True)
        self.app.before_request(self._before)
        self.app.after_request(self._after)
        self.server = make_server("127.0.0.1", 0, self.app, threaded=True)
        self.issuer = f"http://127.0.0.1:{self.server.server_port}"
        self.http = httpx.Client(base_url=self.issuer, trust_env=False)
        self.behave()

    def behave(self):
        self.claims, self.signer, self.replies, self.described = {}, None, {}, {}
        self._challenges = set()

    def register(self, callback, **options):
        made = self.http.post("/oauth2/clients", json={"redirect_uris": [callback], **options})
        return made.json()["client_id"], made.json()["client_secret"]

    def know(self, subject, **claims):
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def answer(self, leaving, **form):
        """Fill in its form, and give the address to which it sends the browser back."""
        address = leaving["Refresh"].removeprefix("0; url=")
        return self.http.post(address, data=form).headers["Location"]

    def _before(self):
        request = flask.request
        if request.args.get("code_challenge_method") == "S256":
            self._challenges.add(request.args["code_challenge"])
        if request.path == "/oauth2/token":
            digest = sha256(request.form.get("code_verifier", "").encode()).digest()
            if urlsafe_b64encode(digest).decode().rstrip("=") not in self._challenges:
                return {"error": "invalid_grant"}, 400
        reply = self.replies.get(request.path)
        return reply() if callable(reply) else reply

    def _after(self, response):
        if self.described and "well-known" in flask.request.path:
            response.data = json.dumps(response.json | self.described)
        if (self.claims or self.signer) and flask.request.path == "/oauth2/token":
            honest = jws.extract_compact(response.json["id_token"].encode())
            claims = json.loads(honest.payload) | self.claims
            claims = {name: value for name, value in claims.items() if value is not None}
            own = RSAKey.import_key(flask.g.oidc_provider_mock_storage.jwk.as_dict(is_private=True))
            sign = self.signer or (lambda header, claims: jwt.encode(header, claims, own))
            response.data = json.dumps(response.json | {"id_token": sign(honest.protected, claims)})
        return response


@contextmanager
def _fitted_to_authlib():
    """The mock, at 0.3.4, uses parts of Authlib's server side that 1.10 has replaced."""
    moved = {name: property(attrgetter(f"payload.{name}")) for name in ("redirect_uri", "data")}
    hooks = {
        "get_client_claims": lambda self, client: {"iss": self.get_jwt_config(None)["iss"]},
        "resolve_client_private_key": lambda self, client: self.get_jwt_config(None)["key"],
    }
    with (
        patch.multiple(FlaskOAuth2Request, create=True, **moved),
        patch.multiple(OpenIDCode, **hooks),
    ):
        yield


@contextmanager
def provider_running():
    provider = Provider()
    threading.Thread(target=provider.server.serve_forever, args=[0.02], daemon=True).start()
    with provider.http, _fitted_to_authlib():
        yield provider
    provider.server.shutdown()
    provider.server.server_close()


class Mailbox:
    """It refuses any address that begins with `refused`."""

    def __init__(self):
        self.port, self.letters = 0, []

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address.startswith("refused"):
            return f"550 No such person as {address}"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        letter = message_from_bytes(envelope.content, policy=policy.default)
        letter.recipients = envelope.rcpt_tos
        self.letters.append(letter)
        return "250 OK"

    def last_link(self):
        (link,) = re.findall(r"https?://\S+", self.letters[-1].get_content())
        return link


async def _close(server):
    server.close()
    sessions = asyncio.all_tasks() - {asyncio.current_task()}
    for session in sessions:
        session.cancel()
    await asyncio.gather(*sessions, return_exceptions=True)


@contextmanager
def mail_server(ssl=None, **options):
    mailbox, loop = Mailbox(), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    opening = loop.create_server(
        lambda: SMTP(mailbox, hostname="localhost", loop=loop, **options), "127.0.0.1", 0, ssl=ssl
    )
    server = asyncio.run_coroutine_threadsafe(opening, loop).result()
    mailbox.port = server.sockets[0].getsockname()[1]
    yield mailbox
    asyncio.run_coroutine_threadsafe(_close(server), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
