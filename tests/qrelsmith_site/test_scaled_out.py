"""Several web processes, workers and beat, on PostgreSQL and Redis."""

import os
import re
import socket
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psycopg
import pytest

from projects.database import LOCKS
from qrelsmith_site.celery import SWEEP_SECONDS
from tests.engines import running_engine
from tests.projects.test_jobs import wait_until
from tests.serving import COMMAND, ROOT, environment_for, migrated, needs_services, running, server

PEOPLE = [f"assessor-{number}" for number in range(8)]
DOCS = [f"d{number}" for number in range(40)]


class Api:
    def __init__(self, address, folder):
        add = [COMMAND, "user", "add", "owner", *PEOPLE, "--data", folder]
        added = subprocess.check_output(add, text=True, env=environment_for(folder))
        self.tokens, self.address = dict(map(str.split, added.splitlines())), address

    def call(self, method, path, by="owner", **request):
        """On a new connection each time, so that any process may get it."""
        headers = {"Authorization": f"Token {self.tokens[by]}"}
        with httpx.Client(headers=headers, timeout=60) as client:
            answer = client.request(method, f"{self.address}api/v1/{path}", **request)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def upload(self, slug, what, text):
        return self.call("POST", f"projects/{slug}/{what}/", files={"file": text.encode()})["job"]

    def start(self, slug, votes, **pool):
        """Everything is queued at once, so only the order of the jobs makes it work."""
        self.call("POST", "projects/", json={"slug": slug, "name": slug})
        for name in PEOPLE:
            self.call(
                "POST", f"projects/{slug}/members/", json={"username": name, "role": "assessor"}
            )
        self.upload(slug, "topics", "t\tgreen tea\n")
        self.upload(slug, "documents", "".join(f"{doc}\ttext\n" for doc in DOCS))
        self.upload(slug, "runs", "".join(f"t Q0 {d} 1 {-n} run\n" for n, d in enumerate(DOCS)))
        pool |= {"depth": 50, "judgments_per_item": votes}
        self.call("POST", f"projects/{slug}/pools/", json=pool)

    def judge(self, slug, by, grade):
        if shown := self.call("POST", f"projects/{slug}/assignments/next/", by):
            self.call("POST", f"assignments/{shown['id']}/judgment/", by, json={"grade": grade})
            return shown["document"]["id"]
        return None

    def wait_for(self, slug, *, patience=90, **expected):
        deadline = time.monotonic() + patience
        while (
            not expected.items() <= (now := self.call("GET", f"projects/{slug}/")["counts"]).items()
        ):
            assert time.monotonic() < deadline, now
            time.sleep(0.1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return migrated(tmp_path_factory.mktemp("scaled"))


@pytest.fixture(scope="module")
def api(folder):
    with server("serve", folder, options=["--processes", "2"]) as addresses:
        yield Api(addresses[0], folder)


@contextmanager
def imports_of_documents_held_up(folder):
    with psycopg.connect(environment_for(folder)["DATABASE_URL"]) as database:
        # Only an import of documents writes to it. Reading it stays possible.
        database.execute("LOCK TABLE projects_unit IN SHARE MODE")
        yield


@needs_services
def test_assessors_on_two_processes_give_every_item_exactly_its_overlap(api):
    api.start("overlap", votes=3)
    api.wait_for("overlap", pending_jobs=0, items=len(DOCS))

    with ThreadPoolExecutor(len(PEOPLE)) as threads:
        work = threads.map(lambda by: list(iter(lambda: api.judge("overlap", by, 1), None)), PEOPLE)
        judged = Counter(doc for docs in work for doc in docs)

    assert judged == dict.fromkeys(DOCS, 3)
    api.wait_for("overlap", pending_jobs=0, settled_items=len(DOCS), judgments=3 * len(DOCS))


@needs_services
def test_an_adaptive_pool_spends_exactly_its_budget_while_assessors_race_its_batches(api):
    api.start("batches", votes=2, strategy="adaptive", budget=70, measure="nDCG@40")
    api.wait_for("batches", pending_jobs=0)
    deadline = time.monotonic() + 90

    def work(by):
        while time.monotonic() < deadline:
            goes_on = api.call("GET", "projects/batches/pools/1/")["budget"]["goes_on"]
            if doc := api.judge("batches", by, 1):
                yield doc
            elif not goes_on:
                return
            else:
                time.sleep(0.1)

    with ThreadPoolExecutor(4) as threads:
        judged = Counter(doc for docs in threads.map(list, map(work, PEOPLE[:4])) for doc in docs)

    assert list(judged.values()) == [2] * 35
    api.wait_for("batches", pending_jobs=0, settled_items=35, judgments=70)


@needs_services
def test_a_dispute_is_routed_while_long_jobs_keep_every_thread_of_their_lane_busy(api, folder):
    for slug in ("judged", "slow-a", "slow-b"):
        api.start(slug, votes=2)
    api.wait_for("judged", pending_jobs=0)
    for slug in ("slow-a", "slow-b"):
        api.wait_for(slug, pending_jobs=0)

    with imports_of_documents_held_up(folder):
        stuck = [
            api.upload(slug, "documents", "d99\tmore words\n") for slug in ("slow-a", "slow-b")
        ]
        while any(api.call("GET", f"jobs/{job}/")["state"] == "queued" for job in stuck):
            time.sleep(0.1)
        api.judge("judged", PEOPLE[0], 0)
        api.judge("judged", PEOPLE[1], 3)
        api.wait_for("judged", open_disputes=1)

        assert {api.call("GET", f"jobs/{job}/")["state"] for job in stuck} == {"running"}


@needs_services
def test_a_job_that_waits_for_its_projects_lock_takes_only_one_thread(api, folder):
    for slug in ("free", "locked"):
        api.start(slug, votes=2)
        api.wait_for(slug, pending_jobs=0)
    url = environment_for(folder)["DATABASE_URL"]

    with psycopg.connect(url, autocommit=True) as database:
        ours = "FROM projects_project WHERE slug = 'locked'"
        database.execute(f"SELECT pg_advisory_lock(%s, id::int) {ours}", [LOCKS])
        settling = f"kind = 'judging.settle' AND project_id = (SELECT id {ours})"
        database.execute(f"UPDATE projects_job SET state = 'queued' WHERE {settling}")
        time.sleep(2.5 * SWEEP_SECONDS)
        api.judge("free", PEOPLE[0], 0)
        api.judge("free", PEOPLE[1], 3)

        # Not so long that a thread would give up on the lock.
        api.wait_for("free", patience=40, open_disputes=1)


def example_in(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]


@needs_services
def test_beat_has_a_schedule_checked_and_the_manuals_gate_and_webhook_tell_of_an_outage(
    api, folder, tmp_path
):
    add = [COMMAND, "user", "add", "ada", "--admin", "--data", folder]
    api.tokens["ada"] = subprocess.check_output(
        add, text=True, env=environment_for(folder)
    ).split()[1]
    api.call("POST", "projects/", json={"slug": "shop", "name": "shop"})
    api.upload("shop", "topics", "".join(f"{n}\tgreen tea {n}\n" for n in range(9)))
    qrels = "".join(f"{n} 0 d 1\n" for n in range(9)).encode()
    api.call("POST", "projects/shop/releases/", data={"name": "v1"}, files={"file": qrels})
    api.wait_for("shop", pending_jobs=0)
    (tmp_path / "deploy").symlink_to("/bin/true")
    given = {"QRELSMITH_URL": api.address.rstrip("/"), "QRELSMITH_TOKEN": api.tokens["owner"]}

    def deploy():
        line = ["sh", "-c", example_in("slos.md", "sh")]
        return subprocess.run(line, cwd=tmp_path, env=os.environ | given).returncode

    def post(path, **body):
        return api.call("POST", f"projects/shop/{path}/", json=body)

    assert deploy() == 0
    with running_engine() as engine, running_engine() as webhook:
        engine.answer, webhook.answer = (503, {}), {}
        for each in (engine, webhook):
            api.call("POST", "hosts/", "ada", json={"url": each.url})
        post("endpoints", name="live", url=engine.url, retries=0, requests_per_second=1000)
        channel = post("monitoring/channels", name="pager", kind="webhook", url=webhook.url)
        schedule = post("monitoring/schedules", endpoint="live")
        assert wait_until(lambda: webhook.requests)
        api.wait_for("shop", pending_jobs=0)

    (message,) = webhook.requests
    names = {"secret": channel["secret"], "body": message.body, "headers": message.headers}
    exec(example_in("alerts.md", "python"), names)
    assert names["event"]["data"]["runbook"]["pattern"] == "outage"
    checks = api.call("GET", f"projects/shop/monitoring/schedules/{schedule['id']}/checks/")
    assert [check["state"] for check in checks["results"]] == ["outage"]
    assert deploy() == 22


@needs_services
def test_jobs_asked_for_while_redis_is_out_of_reach_are_found_by_beat(tmp_path):
    with socket.socket() as reserved:
        # Bound and not listening, so the port is the test's own and refuses.
        reserved.bind(("127.0.0.1", 0))
        lost = f"redis://127.0.0.1:{reserved.getsockname()[1]}"
        with server("serve", migrated(tmp_path), jobs=False, REDIS_URL=lost) as addresses:
            api = Api(addresses[0], tmp_path)
            api.start("patient", votes=1)
            api.wait_for("patient", topics=0)

            with running("worker", tmp_path), running("beat", tmp_path):
                api.wait_for("patient", pending_jobs=0, items=len(DOCS))


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["worker"], {}, "REDIS_URL is not set"),
        (["serve", "--processes", "2"], {}, "needs DATABASE_URL"),
        (["serve"], {"DATABASE_URL": "mysql://me:hunter2@db/x"}, "DATABASE_URL must look like"),
        (["serve"], {"REDIS_URL": "hunter2@redis"}, "REDIS_URL must look like"),
    ],
)
def test_a_setting_that_cannot_work_is_named_without_its_password(
    tmp_path, arguments, environment, cause
):
    folder = migrated(tmp_path, sqlite=True)

    ended = subprocess.run(
        [COMMAND, *arguments, "--data", folder], env=environment, capture_output=True, text=True
    )

    assert (ended.returncode, cause in ended.stderr) == (2, True), ended.stderr
    assert "hunter2" not in ended.stderr
