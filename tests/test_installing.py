"""The package as people install it: in a clean environment, far from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from urllib.parse import urljoin

import httpx
import pytest

from tests import serving
from tests.serving import ROOT, migrated, server


def wheel(folder):
    uv = shutil.which("uv") or ROOT / ".uv/bin/uv"
    # By way of the source archive, which must be whole too.
    subprocess.run([uv, "build", "--quiet", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def repository(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("This is not a git checkout.")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, repository])
def test_it_serves_the_demo_with_its_styles_and_scripts(source, tmp_path, monkeypatch):
    wanted, programs = source(tmp_path), tmp_path / "environment" / "bin"
    data = migrated(tmp_path / "data", sqlite=True)
    monkeypatch.chdir(tmp_path)
    for name in {"PYTHONPATH", "DJANGO_SETTINGS_MODULE", "VIRTUAL_ENV"} & set(os.environ):
        monkeypatch.delenv(name)
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", wanted], check=True)
    monkeypatch.setattr(serving, "COMMAND", programs / "qrelsmith")

    linked = set()
    with server("demo", data) as entrances, httpx.Client(follow_redirects=True) as browser:
        for entrance in entrances:
            page = browser.get(entrance).raise_for_status()
            linked |= set(re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text))
        fetched = {path: browser.get(urljoin(entrance, path)) for path in linked}
        for file in filter(os.path.isfile, (ROOT / "static").rglob("*")):
            served = browser.get(urljoin(entrance, f"/{file.relative_to(ROOT)}"))
            assert served.content == file.read_bytes(), file

    assert {answer.status_code for answer in fetched.values()} == {200}
    assert {"base.css", "qrelsmith.css", "site.js"} < {path.split("/")[-1] for path in linked}
    assert any("htmx" in path for path in linked)
    everything = "from qrelsmith import *; Client('http://127.0.0.1', 'token')"
    subprocess.run([programs / "python", "-c", everything], check=True)
