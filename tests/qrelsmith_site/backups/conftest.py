import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import httpx
import pytest

from tests.qrelsmith_site.backups.installations import Installation
from tests.serving import server

PEOPLE = ["first", "second", "third"]
DOCS = [f"d{number}" for number in range(400)]


def client(address, token):
    headers = {"Authorization": f"Token {token}"}
    hooks = {"response": [httpx.Response.raise_for_status]}
    return httpx.Client(
        base_url=f"{address}api/v1/", headers=headers, event_hooks=hooks, timeout=60
    )


def counts_when_idle(owner, slug="p"):
    deadline = time.monotonic() + 90
    while (counts := owner.get(f"projects/{slug}/").json()["counts"])["pending_jobs"]:
        assert time.monotonic() < deadline, counts
        time.sleep(0.1)
    return counts


def judge(person):
    shown = person.post("projects/p/assignments/next/").json()
    person.post(f"assignments/{shown['id']}/judgment/", json={"grade": 1})
    return shown["id"]


@pytest.fixture
def empty(tmp_path):
    return Installation(tmp_path / "empty").prepared()


@pytest.fixture(scope="package")
def taken(tmp_path_factory):
    """A backup of a real server, taken while three people judge."""
    here = tmp_path_factory.mktemp("taken")
    source = Installation(here / "source").prepared()
    tokens = dict(map(str.split, source.run("user", "add", "owner", *PEOPLE).splitlines()[-4:]))
    acknowledged, enough = [], Event()

    def keep_judging(person):
        while not enough.wait(0.1):
            acknowledged.append(judge(person))

    with server("serve", source.folder) as (address, *_), ThreadPoolExecutor() as threads:
        owner, *people = (client(address, token) for token in tokens.values())
        _start_a_campaign(owner)
        acknowledged += [judge(person) for person in people]
        owner.post("projects/p/releases/", json={"name": "v1", "provisional": True})
        counts_when_idle(owner)
        qrels = owner.get("projects/p/releases/v1/qrels/").content
        judging = [threads.submit(keep_judging, person) for person in people]
        try:
            before = list(acknowledged)
            source.run("backup", here / "backup.zip")
            meanwhile = len(acknowledged) - len(before)
        finally:
            enough.set()
        for each in judging:
            each.result()
    return SimpleNamespace(
        source=source,
        archive=here / "backup.zip",
        tokens=tokens,
        before=before,
        meanwhile=meanwhile,
        qrels=qrels,
    )


def _start_a_campaign(owner):
    owner.post("projects/", json={"slug": "p", "name": "Thé"})
    for name in PEOPLE:
        owner.post("projects/p/members/", json={"username": name, "role": "assessor"})
    for what, text in {
        "topics": "t\tgreen tea\n",
        "documents": "".join(f"{doc}\tback\\slash 😀\n" for doc in DOCS),
        "runs": "".join(f"t Q0 {doc} 1 {-place} run\n" for place, doc in enumerate(DOCS)),
    }.items():
        owner.post(f"projects/p/{what}/", files={"file": text.encode()})
    owner.post("projects/p/pools/", json={"depth": len(DOCS), "judgments_per_item": 3})
    counts_when_idle(owner)
