"""Whether checks tell a golden set that is stale from a system that is worse, with a real BM25."""

import ir_measures
import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

import qrelsmith
from monitoring.schedules import recording
from monitoring.schedules.schedules import add_schedule
from projects.access import member_of
from tests.campaign import upload
from tests.shared_data import shared


class Bm25:
    def __init__(self, topics, documents):
        words = CountVectorizer(stop_words="english", dtype=np.float64)
        self.counts = sparse.csr_array(words.fit_transform(documents["text"]))
        self.queries = sparse.csr_array(words.transform(topics["query"]))
        self.topics, self.ids = topics["id"], documents["id"].to_numpy()

    def lists(self, indexed, *, b=0.75, with_idf=True):
        counts, ids = self.counts[indexed], self.ids[indexed]
        lengths, found_in, entries = counts.sum(axis=1), (counts > 0).sum(axis=0), counts.tocoo()
        idf = np.log(1 + (len(ids) - found_in + 0.5) / (found_in + 0.5)) ** with_idf
        norm = 1.2 * (1 - b + b * lengths / lengths.mean())
        weights = entries.data / (entries.data + norm[entries.row]) * idf[entries.col]
        scores = (
            self.queries @ sparse.csr_array((weights, entries.coords), counts.shape).T
        ).toarray()
        top = np.argsort(-scores, axis=1, kind="stable")[:, :100]
        return dict(zip(self.topics, ids[top].tolist(), strict=True))


@pytest.mark.parametrize("depth", [100, 10])
def test_new_documents_make_the_set_stale_and_damage_makes_the_system_worse(campaign, depth):
    folder = shared("data/vaswani")
    topics = qrelsmith.read_topics(folder / "query-text.trec")
    engine = Bm25(topics, qrelsmith.read_documents(folder / "doc-text.trec"))
    draws = np.random.default_rng(0).random(len(engine.ids))
    at_launch = np.flatnonzero(draws < 0.6)
    qrels = qrelsmith.read_qrels(folder / "qrels")
    qrels = qrels.filter(pl.col("doc").is_in(engine.ids[at_launch].tolist()))
    lines = "".join(
        f"{t} 0 {doc} {grade}\n" for t, doc, grade in qrels["topic", "doc", "grade"].rows()
    )
    campaign.do("releases/", name="launch", file=upload(lines))
    schedule = add_schedule(member_of(campaign.owner.user, campaign.slug))
    healthy = engine.lists(at_launch)

    checks = {
        name: recording.record(schedule, {t: docs[:depth] for t, docs in lists.items()})
        for name, lists in {
            "healthy": healthy,
            "documents added": engine.lists(np.arange(len(draws))),
            "documents lost": engine.lists(np.flatnonzero(draws < 0.4)),
            "order reversed": {topic: docs[::-1] for topic, docs in healthy.items()},
            "weights broken": engine.lists(at_launch, b=0, with_idf=False),
        }.items()
    }

    for name, c in checks.items():
        print(f"{name}: {c.recall:.3f} {c.judged:.0%} {c.good} / {c.bad} / {c.stale} {c.state}")
    assert [each.state for each in checks.values()] == ["good", "stale", "worse", "worse", "worse"]
    # The judged share alone could not have told them apart.
    for name in ("documents added", "documents lost"):
        assert checks[name].judged < 0.8 * checks["healthy"].judged
    run = {topic: {doc: -rank for rank, doc in enumerate(docs)} for topic, docs in healthy.items()}
    means = ir_measures.calc_aggregate(
        [ir_measures.R @ 10], ir_measures.read_trec_qrels(lines), run
    )
    assert checks["healthy"].recall == pytest.approx(means[ir_measures.R @ 10])
