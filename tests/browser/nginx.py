"""deploy/nginx.conf in a real nginx, with only its ports, name and files changed."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

SHIPPED = Path(__file__).parents[2] / "deploy" / "nginx.conf"
_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def nginx(folder, *, https_port, http_port, upstream):
    """Its certificate is certificate.pem in the folder, and its log is qrelsmith.log."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if program is None or shutil.which("openssl") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("It needs nginx and openssl.")
    _make_certificate(folder)
    site = SHIPPED.read_text()
    for shipped, own in {
        "listen 80": f"listen 127.0.0.1:{http_port}",
        "listen 443": f"listen 127.0.0.1:{https_port}",
        "https://example.org$": f"https://127.0.0.1:{https_port}$",
        "http://127.0.0.1:8000": upstream.rstrip("/"),
        "/etc/ssl/certs/example.org.pem": f"{folder}/certificate.pem",
        "/etc/ssl/private/example.org.key": f"{folder}/key.pem",
        "/var/log/nginx": str(folder),
    }.items():
        assert shipped in site
        site = site.replace(shipped, own)
    buffers = "".join(f"{name}_temp_path {folder}/{name};" for name in _BUFFERS)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log off; {buffers}\n{site} }}"
    )
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            # It writes this once it listens.
            while not (folder / "pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield
        finally:
            process.terminate()


def _make_certificate(folder):
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
        "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 "
        "-keyout key.pem -out certificate.pem"
    )
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
