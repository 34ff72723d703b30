"""Endpoints against a real OpenSearch, which holds the Cranfield collection."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from tests.campaign import upload
from tests.pooling.endpoints.live import Live
from tests.shared_data import shared

SETTINGS = """
discovery.type: single-node
network.host: 127.0.0.1
http.port: 0
transport.port: 0
node.portsfile: true
cluster.routing.allocation.disk.threshold_enabled: false
"""
JAVA_OPTIONS = "-Xms256m -Xmx256m -XX:TieredStopAtLevel=1"


def elements(name, file):
    text = shared(f"data/cranfield/{file}").read_text()
    return [" ".join(each.split()) for each in re.findall(f"(?s)<{name}>(.*?)</{name}>", text)]


@pytest.fixture(scope="module")
def texts():
    ids, bodies = (elements(name, "cran.all.1400.xml") for name in ("docno", "text"))
    return dict(zip(ids, bodies, strict=True))


@pytest.fixture(scope="module")
def opensearch(texts):
    if not os.environ.get("OPENSEARCH_HOME"):
        stop = pytest.fail if os.environ.get("CI") and shutil.which("micromamba") else pytest.skip
        stop("It needs OpenSearch: see docs/endpoints.md for $OPENSEARCH_HOME.")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        process = start(Path(os.environ["OPENSEARCH_HOME"]), Path(folder), log)
        try:
            ports, until = Path(folder, "logs/http.ports"), time.monotonic() + 200
            while not ports.exists():
                log.seek(0)
                assert process.poll() is None, log.read()
                assert time.monotonic() < until, log.read()
                time.sleep(0.1)
            origin = f"http://{ports.read_text().split()[0]}"
            with httpx.Client(base_url=origin, timeout=60, trust_env=False) as client:
                lines = (
                    json.dumps(line) + "\n"
                    for id, text in texts.items()
                    for line in ({"index": {"_id": id}}, {"text": text, "number": int(id)})
                )
                kind = {"Content-Type": "application/x-ndjson"}
                added = client.post("/cran/_bulk?refresh", content="".join(lines), headers=kind)
                assert not added.json()["errors"]
                yield SimpleNamespace(url=f"{origin}/cran/_search", origin=origin, client=client)
        finally:
            process.kill()
            process.wait()


def start(installed, home, log):
    """From a copy, since it writes in its own folder, and refuses to run as root."""
    for part in ("agent", "bin", "config", "lib", "modules/transport-netty4"):
        shutil.copytree(installed / part, home / part)
    for part in ("logs", "plugins", "tmp"):
        (home / part).mkdir()
    (home / "config/opensearch.yml").write_text(SETTINGS)
    user = "nobody" if os.geteuid() == 0 else None
    for path in [home, *home.rglob("*")] if user else []:
        shutil.chown(path, user)
    own = {"OPENSEARCH_JAVA_OPTS": JAVA_OPTIONS, "OPENSEARCH_TMPDIR": str(home / "tmp")}
    environment = os.environ | own | {"OPENSEARCH_HOME": str(home)}
    return subprocess.Popen(
        [home / "bin/opensearch"], cwd=home, env=environment, user=user, stdout=log, stderr=log
    )


@pytest.fixture
def live(campaign, opensearch):
    return Live(campaign, opensearch)


def found(opensearch, **body):
    hits = opensearch.client.post("/cran/_search", json=body).json()["hits"]["hits"]
    return [hit["_id"] for hit in hits]


@pytest.mark.parametrize("sort", [None, [{"number": "asc"}]], ids=["preset", "without scores"])
def test_a_run_has_the_engines_rankings_and_texts(live, opensearch, texts, sort):
    queries = {str(id): query for id, query in enumerate(elements("title", "cran.qry.xml")[:40], 1)}
    live.campaign.do("topics/", file=upload("".join(f"{id}\t{q}\n" for id, q in queries.items())))
    order = {"sort": sort} if sort else {}
    own = {"body": {"query": {"match": {"text": "{{query}}"}}, "size": "{{depth}}", **order}}
    endpoint = live.add(engine="opensearch", requests_per_second=1000, **(own if sort else {}))

    querying = live.query(endpoint, depth=50)

    expected = {
        id: found(opensearch, query={"match": {"text": query}}, size=50, **order)
        for id, query in queries.items()
    }
    assert live.ranked(querying["run"]) == expected
    assert live.campaign.get("runs/shop/")["timed_topics"] == 40
    assert live.campaign.counts()["documents"] == len(set().union(*expected.values()))
    assert live.texts().items() <= texts.items()


def test_lucenes_own_parser_reads_an_escaped_query_as_plain_words(live, opensearch):
    query = 'wing: "lift AND (drag) NOT -flow* >2 [a TO b] /x \\'
    raw, escaped = (
        live.attempt(
            engine="opensearch",
            query=query,
            body={"query": {"query_string": {"query": placeholder, "default_field": "text"}}},
        )
        for placeholder in ("{{query}}", "{{query|lucene}}")
    )

    assert "HTTP 400: “Failed to parse query" in raw["error"]
    assert [hit["id"] for hit in escaped["hits"]] == found(
        opensearch, query={"match": {"text": query}}
    )


def test_the_engines_own_failures_are_told_even_under_a_200(live, opensearch):
    opensearch.client.put("/bare/_doc/1?refresh", json={"text": "wing"})
    body = {"query": {"match": {"text": "{{query}}"}}, "sort": ["number"]}
    both = f"{opensearch.origin}/cran,bare/_search"

    partial = live.attempt(engine="opensearch", url=both, body=body, query="wing")
    too_deep = live.attempt(engine="opensearch", body=body | {"size": 10_001})
    nothing = live.attempt(engine="opensearch", query="zzzz")

    assert "some shards failed: “No mapping found for [number]" in partial["error"]
    assert "Result window is too large" in too_deep["error"]
    assert (nothing["hits"], nothing["error"]) == ([], None)
