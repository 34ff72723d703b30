"""A BM25 engine over Vaswani on loopback, watched through an endpoint with the default SLOs.

The engine starts with three quarters of the documents, and the golden set judges those.
"""

from datetime import timedelta
from functools import cache
from itertools import count

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

import qrelsmith
from monitoring import clock
from monitoring.models.schedules import Check
from tests.campaign import Person, upload
from tests.engines import running_engine
from tests.monitoring.scenes import START, tick_at
from tests.shared_data import shared

EVERY, CHECKS_A_DAY = timedelta(hours=12), 2
K1, B, DEPTH = 1.2, 0.75, 20


@cache
def collection():
    """The documents' ids, their counts of words, and what counts a query's."""
    documents = qrelsmith.read_documents(shared("data/vaswani/doc-text.trec"))
    counter = CountVectorizer(stop_words="english", dtype=np.float64)
    counts = sparse.csr_array(counter.fit_transform(documents["text"]))
    return documents["id"].to_numpy(), counts, cache(lambda q: counter.transform([q]).indices)


class Retriever:
    """Like replicas of a real one, it scores a little differently each time, and fails 1 in 400."""

    def __init__(self):
        self.random, self.asked, self.is_down = np.random.default_rng(1), count(1), False

    def index(self, holds):
        """The documents whose number passes the test."""
        ids, counts, _ = collection()
        kept = np.flatnonzero(holds(ids.astype(int)))
        self.ids, counts = ids[kept], counts[kept]
        lengths, found_in, entries = counts.sum(axis=1), (counts > 0).sum(axis=0), counts.tocoo()
        rarity = np.log(1 + (len(kept) - found_in + 0.5) / (found_in + 0.5))
        norm = K1 * (1 - B + B * lengths / lengths.mean())
        weights = entries.data / (entries.data + norm[entries.row]) * rarity[entries.col]
        postings = sparse.csc_array((weights, entries.coords), counts.shape)

        @cache
        def best(query):
            scores = postings[:, collection()[2](query)].sum(axis=1)
            top = np.argsort(-scores, kind="stable")[: 2 * DEPTH]
            return self.ids[top], scores[top]

        self.best = best

    def __call__(self, request):
        if self.is_down or next(self.asked) % 400 == 0:
            return 503, {"error": "no replica answers"}
        ids, scores = self.best(request.json["query"])
        scores = scores * self.random.normal(1, 0.002, len(scores))
        top = np.argsort(-scores)[:DEPTH]
        return {"results": [{"id": ids[place], "score": scores[place]} for place in top]}


def at_launch(number):
    return number % 4 > 0


class Live:
    def __init__(self, campaign, engine, webhook):
        self.campaign, self.webhook, self.now = campaign, webhook, START
        self.retriever = engine.answer = Retriever()
        self.retriever.index(at_launch)
        webhook.answer = {}
        admin = Person("ada", admin=True)
        for server in (engine, webhook):
            admin.post("hosts/", url=server.url)
        qrels = qrelsmith.read_qrels(shared("data/vaswani/qrels"))
        judged = qrels.filter(at_launch(pl.col("doc").cast(int)))
        campaign.do("topics/", file=upload(shared("data/vaswani/query-text.trec").read_bytes()))
        campaign.do("releases/", name="v1", file=upload(judged.write_csv(), "qrels.csv"))
        pace = {"retries": 0, "requests_per_second": 1000}
        self.add("endpoints/", name="bm25", engine="json", url=engine.url, **pace)
        self.add("monitoring/channels/", name="pager", kind="webhook", url=webhook.url)
        self.add("monitoring/schedules/", endpoint="bm25", every="12h", depth=DEPTH)

    def add(self, path, **body):
        with clock.held_at(self.now):
            added = self.campaign.owner.post(self.campaign.path + path, **body)
        assert added.status_code == 201, added.content

    def run(self, checks):
        for _ in range(checks):
            tick_at(self.now)
            self.now += EVERY
        tick_at(self.now - EVERY / 2)  # Most ticks fall between checks.

    def get(self, path):
        with clock.held_at(self.now - EVERY / 2):
            return self.campaign.owner.get(f"{self.campaign.path}monitoring/{path}")

    def alerts(self):
        return self.get("alerts/").json()["results"]

    def told(self):
        return [request.json["type"] for request in self.webhook.requests]


@pytest.fixture
def live(campaign):
    with running_engine() as engine, running_engine() as webhook:
        yield Live(campaign, engine, webhook)


def test_healthy_weeks_then_a_damaged_index_and_its_repair(live):
    live.run(14 * CHECKS_A_DAY)
    assert (live.alerts(), live.told(), live.get("gate/").status_code) == ([], [], 200)
    # It was not quiet for want of anything to see.
    assert Check.objects.count() == 28
    assert Check.objects.filter(errors__gt=0).count() >= 3
    assert Check.objects.filter(bad__gt=0).count() >= 3

    live.retriever.index(lambda number: number % 4 == 1)  # Two shards of three are lost.
    live.run(1)
    (alert,) = live.alerts()
    assert (alert["pattern"], alert["state"]) == ("both_down", "open")
    assert "(gone)" in live.get(f"alerts/{alert['id']}/").json()["examples"][0]
    (message,) = live.webhook.requests
    assert message.json["data"]["runbook"]["title"] == alert["runbook"] == "Recall and MRR down"
    live.run(CHECKS_A_DAY)
    gate = live.get("gate/")
    assert gate.status_code == 409
    assert [reason.partition(".")[0] for reason in gate.json()["reasons"]] == [
        "Coverage: the budget is spent"
    ]

    live.retriever.index(at_launch)
    live.run(CHECKS_A_DAY)
    assert [(each["id"], each["state"]) for each in live.alerts()] == [(alert["id"], "resolved")]
    assert live.told() == ["alert.opened", "alert.escalated", "alert.resolved"]
    assert live.get("gate/").status_code == 409  # A repair gives no budget back.


def test_an_outage_is_an_outage_and_no_loss_of_recall(live):
    live.run(CHECKS_A_DAY)
    live.retriever.is_down = True
    live.run(2)
    (alert,) = live.alerts()
    assert (alert["pattern"], alert["severity"]) == ("outage", "critical")
    assert list(Check.objects.filter(outage=True).values_list("recall", "bad")) == [(None, 0)] * 2
    states = {each["objective"]: each["state"] for each in live.get("slos/").json()["objectives"]}
    assert (states["availability"], states["topk_coverage"]) == ("spent", "met")

    live.retriever.is_down = False
    live.run(CHECKS_A_DAY)
    assert [each["state"] for each in live.alerts()] == ["resolved"]


def test_added_documents_read_as_a_stale_golden_set(live):
    live.run(CHECKS_A_DAY)
    live.retriever.index(lambda number: number > 0)
    live.run(CHECKS_A_DAY)
    assert [alert["pattern"] for alert in live.alerts()] == ["judged_share"]
    gate = live.get("gate/").json()
    assert gate["open"]
    assert any("golden set is stale" in warning for warning in gate["warnings"])
