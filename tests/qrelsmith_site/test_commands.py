"""The installed command, in processes of its own."""

import json
import os
import re
import socket
import subprocess
import time
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.serving import COMMAND, environment_for, migrated, server


def command(*arguments, **environment):
    return subprocess.run(
        [COMMAND, *arguments], capture_output=True, text=True, env=os.environ | environment
    )


def fetch(address, token=None, body=None, content_type="application/json"):
    headers = {"Authorization": f"Token {token}"} if token else {}
    request = Request(address, body and body.encode(), headers | {"Content-Type": content_type})
    with build_opener(ProxyHandler({})).open(request) as response:
        return response.read().decode()


def refusal(finished):
    assert (finished.returncode, finished.stdout) == (2, ""), finished.stderr
    (message,) = finished.stderr.splitlines()
    return message


@pytest.fixture(scope="module", autouse=True)
def shared_bytecode(tmp_path_factory):
    """Where Python is told to keep none, every process would compile Django anew."""
    with pytest.MonkeyPatch.context() as patch:
        if "PYTHONDONTWRITEBYTECODE" in os.environ:
            patch.delenv("PYTHONDONTWRITEBYTECODE")
            patch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.mktemp("bytecode")))
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("installation") / "not" / "yet there"


@pytest.fixture(scope="module")
def addresses(folder):
    with server("serve", folder) as printed:
        yield printed


@pytest.fixture(scope="module")
def first_page(addresses):
    """Read before `tokens` adds an administrator, which ends the link."""
    return fetch(addresses[1])


@pytest.fixture(scope="module")
def tokens(first_page, folder):
    added = command(
        "user", "add", "owner", "keeper", "--admin", "--data", folder, **environment_for(folder)
    )
    assert added.returncode == 0, added.stderr
    return dict(line.split("\t") for line in added.stdout.splitlines())


def test_serve_prints_a_link_for_the_first_administrator(first_page):
    assert "Create the first administrator" in first_page


def test_serve_answers_healthz_and_static_files_to_anyone(addresses):
    assert json.loads(fetch(f"{addresses[0]}healthz")) == {"status": "ok"}
    assert "<svg" in fetch(f"{addresses[0]}static/icon.svg")


def test_only_its_user_can_read_a_new_data_folder(addresses, folder):
    assert folder.stat().st_mode & 0o077 == (folder / "secret-key").stat().st_mode & 0o077 == 0


def test_a_first_start_is_no_upgrade(addresses, folder):
    assert not (folder / "before-upgrade").exists()


def test_user_add_beside_a_server_prints_tokens_that_work(addresses, tokens):
    me = json.loads(fetch(f"{addresses[0]}api/v1/me/", tokens["keeper"]))

    assert list(tokens) == ["owner", "keeper"]
    assert me == {"username": "keeper", "administrator": True, "suspended": False}


def test_user_add_creates_no_account_if_one_name_is_taken(addresses, tokens, folder):
    refused = command(
        "user",
        "add",
        "assessor",
        "OWNER",
        **environment_for(folder) | {"QRELSMITH_DATA": str(folder)},
    )

    assert "“OWNER” is taken" in refusal(refused)
    assert json.loads(fetch(f"{addresses[0]}api/v1/users/", tokens["keeper"]))["count"] == 2


def test_user_link_prints_a_link_that_sets_the_password(addresses, tokens, folder):
    printed = command(
        "user", "link", "owner", "--url", addresses[0], "--data", folder, **environment_for(folder)
    )

    assert "Set a password for owner" in fetch(printed.stdout.strip())


def test_the_server_runs_the_jobs_that_it_is_sent(addresses, tokens):
    api, token = f"{addresses[0]}api/v1/", tokens["owner"]
    fetch(f"{api}projects/", token, json.dumps({"slug": "trial", "name": "Trial"}))
    part = 'Content-Disposition: form-data; name="file"; filename="topics.tsv"\r\n\r\n1\ttea'
    body, kind = f"--B\r\n{part}\r\n--B--\r\n", "multipart/form-data; boundary=B"

    fetch(f"{api}projects/trial/topics/", token, body, kind)
    for _ in range(1200):
        counts = json.loads(fetch(f"{api}projects/trial/", token))["counts"]
        if not counts["pending_jobs"]:
            break
        time.sleep(0.05)

    assert (counts["pending_jobs"], counts["topics"]) == (0, 1)


def test_a_port_that_is_taken_exits_2_with_one_message(tmp_path):
    folder = migrated(tmp_path, sqlite=True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        finished = command("serve", "--data", folder, "--port", str(port))

    assert f"cannot listen on 127.0.0.1, port {port}" in refusal(finished)


def test_a_file_given_as_the_data_folder_exits_2_with_one_message(tmp_path):
    (tmp_path / "file").touch()

    finished = command("serve", "--data", tmp_path / "file", "--port", "0")

    assert f"{tmp_path / 'file'}: cannot be used as the data folder" in refusal(finished)


def test_a_damaged_database_exits_2_with_one_message(tmp_path):
    (tmp_path / "qrelsmith.sqlite3").write_text("This is no database. " * 100)

    finished = command("serve", "--data", tmp_path, "--port", "0")

    assert "its database cannot be opened (file is not a database)" in refusal(finished)


@pytest.mark.parametrize("line", ["eval qrels run -m P@1", "pool run --depth 1", "agree labels"])
def test_file_commands_import_no_django_and_make_no_data_folder(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "qrels").write_text("1 0 a 1\n")
    (tmp_path / "run").write_text("1 Q0 a 1 1 system\n")
    (tmp_path / "labels").write_text("topic,doc,assessor,grade\n1,a,first,1\n1,a,second,0\n")

    finished = command(*line.split(), PYTHONPROFILEIMPORTTIME="1", QRELSMITH_DATA="data")

    imported = set(re.findall(r"\| +(\w+)", finished.stderr))
    assert finished.returncode == 0
    assert "polars" in imported
    assert not imported & {"django", "celery"}
    assert not (tmp_path / "data").exists()
