"""docker-compose.yml's own commands, environment and health checks, run as plain processes."""

import json
import os
import re
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
import yaml

from qrelsmith_site import provider_and_mail
from tests.qrelsmith_site.observing.test_metrics import value_in
from tests.serving import COMMAND, environment_for, needs_services

ROOT = Path(__file__).parents[2]
COMPOSE = (ROOT / "docker-compose.yml").read_text()
VARIABLE = re.compile(r"\$\$|\$\{(\w+):([-?])(.*?)\}")
SECRETS = {
    "POSTGRES_PASSWORD": "for-postgres",
    "REDIS_PASSWORD": "for-redis",
    "QRELSMITH_METRICS_TOKEN": "for-the-scraper-alone",
}


def services_in(text):
    def value(found):
        name, sign, default = found.groups()
        if name is None:
            return "$"
        return SECRETS[name] if sign == "?" else SECRETS.get(name, default)

    def filled(node):
        if isinstance(node, dict):
            return {key: filled(each) for key, each in node.items()}
        if isinstance(node, list):
            return list(map(filled, node))
        return VARIABLE.sub(value, node) if isinstance(node, str) else node

    return filled(yaml.safe_load(text)["services"])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, explain):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.2)


class Stack:
    """Only hosts, ports and folders are changed. PostgreSQL is the test run's own."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        here = {
            "8000": str(self.port),
            "6379": str(free_port()),
            "0.0.0.0": "127.0.0.1",
            "@redis:": "@127.0.0.1:",
            ": /data": f": {folder}/data",
            "/tmp/pulse": f"{folder}/pulse",
        }
        text = re.sub("|".join(map(re.escape, here)), lambda found: here[found[0]], COMPOSE)
        self.services = services_in(text)
        self.services["redis"]["command"] += ["--bind", "127.0.0.1"]
        self.database = environment_for(folder)["DATABASE_URL"]

    def environment(self, name):
        return {
            "PATH": f"{COMMAND.parent}:{os.environ['PATH']}",
            **self.services[name]["environment"],
            "DATABASE_URL": self.database,
            "PGPORT": str(urlsplit(self.database).port),
        }

    def is_healthy(self, name):
        form, *words = self.services[name]["healthcheck"]["test"]
        command = ["sh", "-c", *words] if form == "CMD-SHELL" else words
        return not subprocess.run(
            command, env=self.environment(name), capture_output=True
        ).returncode

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    @contextmanager
    def started(self, name):
        service = self.services[name]
        assert all(map(self.is_healthy, service.get("depends_on", ())))
        assert not self.is_healthy(name)
        with (
            (self.folder / f"{name}.log").open("w") as log,
            subprocess.Popen(
                service["command"], env=self.environment(name), cwd=self.folder, stderr=log
            ) as process,
        ):
            try:
                wait_until(lambda: self.is_healthy(name), lambda: self.log(name))
                yield
            finally:
                process.terminate()

    def age_the_pulses(self):
        for file in (self.folder / "pulse").iterdir():
            os.utime(file, (time.time() - 31,) * 2)


def test_no_secret_has_a_default():
    for name, sign, default in VARIABLE.findall(COMPOSE):
        if re.search("PASSWORD|TOKEN|KEY|SECRET|EMAIL_URL", name):
            assert (sign == "?") if "PASSWORD" in name else (default == ""), name


def test_the_settings_of_sign_in_and_mail_are_passed_on():
    passed = yaml.safe_load(COMPOSE)["services"]["web"]["environment"]

    for name in provider_and_mail.VARIABLES:
        assert passed[name] == f"${{{name}:-}}"


def test_the_services_agree_on_the_database_and_share_their_files():
    services = services_in(COMPOSE)
    given = services["postgres"]["environment"]
    address = "postgresql://{POSTGRES_USER}:{POSTGRES_PASSWORD}@postgres:5432/{POSTGRES_DB}"

    for name in ("web", "worker", "beat"):
        environment = services[name]["environment"]
        assert environment["DATABASE_URL"] == address.format(**given)
        assert services[name]["volumes"] == [f"data:{environment['QRELSMITH_DATA']}"]
    assert [name for name, service in services.items() if "ports" in service] == ["web"]


def test_the_image_is_given_every_package_and_does_not_run_as_root():
    let_in = set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    packages = {file.parent.name for file in ROOT.glob("*/__init__.py")} - {"tests", "benchmarks"}
    last_stage = (ROOT / "Dockerfile").read_text().rpartition("\nFROM ")[2]

    assert packages | {"templates", "static"} <= let_in
    assert int(re.findall(r"^USER (\d+)$", last_stage, re.MULTILINE)[-1]) > 0


@pytest.fixture
def stack(tmp_path):
    return Stack(tmp_path)


@needs_services
def test_the_services_become_healthy_and_a_worker_builds_a_pool(stack):
    with ExitStack() as running:
        for name in ("redis", "web", "worker", "beat"):
            running.enter_context(stack.started(name))
        add = ["qrelsmith", "user", "add", "owner"]
        token = subprocess.check_output(add, env=stack.environment("web"), text=True).split()[1]
        api = running.enter_context(
            httpx.Client(
                base_url=f"http://127.0.0.1:{stack.port}/api/v1/",
                # A new connection each time, so that either process may get it.
                headers={"Authorization": f"Token {token}", "Connection": "close"},
                timeout=60,
            )
        )
        api.post("projects/", json={"slug": "boxed", "name": "Boxed"}).raise_for_status()
        api.post("projects/boxed/topics/", files={"file": b"t\ttea\n"})
        api.post("projects/boxed/runs/", files={"file": b"t Q0 a 1 2 run\nt Q0 b 2 1 run\n"})
        job = api.post("projects/boxed/pools/", json={"depth": 5}).json()["job"]
        wait_until(lambda: job in stack.log("worker"), lambda: stack.log("worker"))

        assert api.get(f"jobs/{job}/").json()["result"]["items"] == 2

        for _ in range(30):
            api.get("me/")
        scraper = {"Authorization": f"Bearer {SECRETS['QRELSMITH_METRICS_TOKEN']}"}
        for _ in range(5):
            text = api.get(f"http://127.0.0.1:{stack.port}/metrics", headers=scraper).text
            assert value_in(text, "qrelsmith_requests_total", route="/api/v1/me/") == 30

        stack.age_the_pulses()
        wait_until(lambda: all(map(stack.is_healthy, stack.services)), lambda: "no second pulse")

    stack.age_the_pulses()
    assert not any(map(stack.is_healthy, ("redis", "web", "worker", "beat")))
    logs = "".join(map(stack.log, ("web", "worker", "beat")))
    lines = [json.loads(line) for line in logs.splitlines() if line and "Ctrl+C" not in line]
    assert [line["outcome"] for line in lines if line.get("job_id") == job] == ["done"]
    assert not any(secret in logs for secret in (token, *SECRETS.values(), "boxed", "Traceback"))
