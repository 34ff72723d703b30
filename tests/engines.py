"""Stand-ins for search engines: real HTTP servers on loopback, whose replies a test writes."""

import json
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def results(*docs):
    """What the preset for any JSON API reads."""
    scored = zip(docs, range(len(docs), 0, -1), strict=True)
    return {"results": [{"id": doc, "score": n, "text": f"text of {doc}"} for doc, n in scored]}


def by_query(request):
    return results(*(f"{request.json['query']}-{rank}" for rank in (1, 2)))


class Engine(ThreadingHTTPServer):
    """`answer` is a reply, or makes one of a request: JSON, bytes, or (status, body, headers)."""

    answer = staticmethod(by_query)

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.url, self.requests, self.closing = f"{self.origin}/search", [], threading.Event()

    def in_turn(self, *replies):
        """The last one stays."""
        waiting = list(replies)
        self.answer = lambda request: waiting.pop(0) if waiting[1:] else waiting[0]

    @property
    def queries(self):
        return [request.json["query"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def handle(self):
        with suppress(OSError):  # The caller may have given up.
            super().handle()

    def do_POST(self):
        body, address = self.rfile.read(int(self.headers["Content-Length"] or 0)), self.path
        request = SimpleNamespace(
            method=self.command,
            path=urlsplit(address).path,
            parameters=parse_qs(urlsplit(address).query, keep_blank_values=True),
            headers=self.headers,
            body=body,
            json=json.loads(body or "null"),
            wire=self.wfile,
        )
        self.server.requests.append(request)
        reply = self.server.answer(request) if callable(self.server.answer) else self.server.answer
        if reply is None:
            self.close_connection = True
            return
        status, content, headers = (
            (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
        )
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *line):
        pass


@contextmanager
def running_engine(tls=None):
    with Engine(tls) as engine:
        threading.Thread(target=engine.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield engine
        finally:
            engine.closing.set()
            engine.shutdown()


def private_ca(folder, address="127.0.0.1"):
    """A CA's certificate as PEM, a server's context that it signed, and that server's key."""
    own, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    now, pem = datetime.now(UTC), serialization.Encoding.PEM

    def signed(name, public, extension):
        subject, issuer = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (name, "CA"))
        builder = x509.CertificateBuilder(
            issuer, subject, public, 1, now - timedelta(days=1), now + timedelta(days=1)
        )
        built = builder.add_extension(extension, critical=False).sign(own, hashes.SHA256())
        return built.public_bytes(pem).decode()

    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))])
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    secret = key.private_bytes(pem, *plain).decode()
    (folder / "server.pem").write_text(signed("engine", key.public_key(), names) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem")
    return signed("CA", own.public_key(), x509.BasicConstraints(True, None)), context, secret
