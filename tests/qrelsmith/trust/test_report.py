import json
import re
from dataclasses import asdict
from itertools import product

import numpy as np
import pytest

from benchmarks.plain_trust import means, tau_between
from qrelsmith.trust.completeness import yields_of
from qrelsmith.trust.report import report_of
from qrelsmith.trust.stability import over_assessors, over_topics
from qrelsmith.trust.study import Origin
from qrelsmith.trust.wanted import wanted_pairs
from tests.qrelsmith.trust.scenes import pairs_frame, pooled, random_campaign, study_of, votes_frame

DOCS = [f"d{n:02}" for n in range(1, 31)]


def graded(topic, relevant, judged=12):
    return {(topic, doc): int(rank in relevant) for rank, doc in enumerate(DOCS[:judged], 1)}


def wanted(study, seed=0):
    return {name: p.rows() for name, p in wanted_pairs(study, yields_of(study), seed).items()}


def outcomes(report):
    return {check.name: check.outcome for check in report.checks}


def test_topics_are_flagged_when_dense_or_still_finding_and_get_their_next_ranks():
    qrels = graded("dense", range(1, 6)) | graded("deep", (9, 10, 12))
    qrels |= graded("done", (1, 2, 8, 11)) | graded("edge", range(1, 5), judged=10)
    study = study_of(qrels, {"a": {topic: DOCS for topic, _ in qrels}})

    found = {
        each.topic: (each.is_dense, each.is_still_finding, each.complete_to, each.deepest_relevant)
        for each in yields_of(study)
    }

    assert found == {
        "dense": (True, False, 12, 0),
        "deep": (False, True, 12, 3),
        "done": (False, False, 12, 1),
        "edge": (False, False, 10, 0),
    }
    assert wanted(study)["deeper"] == list(product(["deep", "dense"], DOCS[12:22]))


def test_holes_are_unsampled_model_labelled_or_unknown_and_an_excluded_one_is_not_advised():
    qrels = {("t", "judged"): 1, ("t", "unsampled"): -1, ("t", "guessed"): 1}
    runs = {"a": {"t": ["guessed", "judged", "unsampled", "excluded", "new", "too-deep"]}}
    origin = Origin(excluded=pairs_frame(("t", "excluded")), by_model=pairs_frame(("t", "guessed")))
    study = study_of(qrels, runs, measure="P@5", origin=origin)

    [run] = report_of(study).runs

    assert (run.value, run.holes, run.results, run.judged) == (0.4, 4, 5, 0.2)
    assert wanted(study)["holes"] == [("t", "guessed"), ("t", "new"), ("t", "unsampled")]


def test_a_wordings_holes_are_its_topics():
    runs = {"a": {"t": ["x"], "w": ["x", "y"]}}

    study = study_of({("t", "x"): 0}, runs, origin=Origin(wordings={"w": "t"}))

    assert wanted(study)["holes"] == [("t", "y")]


def duel(wins, losses):
    """Two runs, of which the first wins and loses so many topics."""
    topics = [f"t{n:03}" for n in range(wins + losses)]
    qrels = {(t, doc): int(doc == "hit") for t in topics for doc in ("hit", "miss", "dud")}
    lists = (["hit", "miss"], ["miss", "hit"])
    return qrels, {
        "a": {t: lists[n >= wins] for n, t in enumerate(topics)},
        "b": {t: lists[n < wins] for n, t in enumerate(topics)},
    }


@pytest.mark.parametrize("measure", ["RR", "GMAP", "ErrorCost@1"])
def test_drawn_topics_keep_a_lead_as_often_as_the_binomial_says(measure):
    study = study_of(*duel(7, 4), measure=measure)

    found = over_topics(study, seed=1)

    # P(X >= 6) for X ~ Binomial(11, 7/11), from scipy.stats.binom.sf.
    assert found.first_holds == pytest.approx(0.8273, abs=0.035)
    assert found.kendall_tau == pytest.approx(2 * found.first_holds - 1)
    assert found.places == {"a": [1, 2], "b": [1, 2]}
    assert found == over_topics(study, seed=1) != over_topics(study, seed=2)


def test_each_topic_takes_all_the_votes_of_one_assessor():
    qrels, runs, _ = random_campaign(1)
    random = np.random.default_rng(0)
    other = {pair: int(random.integers(4)) for pair in qrels if pair[0] in ("t0", "t1")}
    votes = [(*pair, "x", qrels[pair]) for pair in qrels] + [(*p, "y", g) for p, g in other.items()]

    found = over_assessors(study_of(qrels, runs, origin=Origin(votes=votes_frame(votes))), seed=0)

    def tau_with(changed):
        return tau_between(*(means(q, runs, "ndcg_cut_10") for q in (qrels, qrels | changed)))

    choices = ((), ("t0",), ("t1",), ("t0", "t1"))
    taus = [tau_with({p: g for p, g in other.items() if p[0] in topics}) for topics in choices]
    assert min(taus) < 0.9
    assert found.interval == pytest.approx([min(taus), 1])
    assert found.kendall_tau == pytest.approx(np.mean(taus), abs=0.04)
    assert [found.tau_with_lowest, found.tau_with_highest] == pytest.approx(
        [tau_with({p: pick(g, qrels[p]) for p, g in other.items()}) for pick in (min, max)]
    )
    assert (found.pairs, found.differing) == (len(other), sum(qrels[p] != other[p] for p in other))


def with_votes(qrels, runs, *assessors):
    votes = [(*pair, name, grade) for pair, grade in qrels.items() for name in assessors]
    return study_of(qrels, runs, origin=pooled(runs, 2, votes=votes_frame(votes)))


def test_sound_qrels_pass_every_check_and_get_no_advice():
    report = report_of(with_votes(*duel(60, 2), "x", "y"))

    assert set(outcomes(report).values()) == {"holds"}
    assert report.verdict.startswith("The ranking by nDCG@10 is firm. A new run like these")
    assert report.advice == []


def test_no_fair_score_is_promised_to_a_new_run_while_one_has_holes():
    qrels, runs = duel(60, 2)
    late = {"late": {topic: ["unseen"] for topic, _ in qrels}}

    report = report_of(study_of(qrels, runs | late, origin=pooled(runs, 2)))

    assert outcomes(report)["teams"] == outcomes(report)["completeness"] == "holds"
    assert report.verdict.endswith("may score too low until its holes are judged.")


def test_one_topic_that_is_judged_from_the_top_does_not_vouch_for_the_others():
    qrels, runs = duel(60, 2)
    runs["a"] = {t: docs if t == "t000" else ["unseen", *docs] for t, docs in runs["a"].items()}

    report = report_of(study_of(qrels, runs, origin=pooled(runs, 2)))

    assert outcomes(report)["completeness"] == "unknown"


@pytest.mark.parametrize("measure", ["P@2", "P(judged_only=True)@2", "Bpref", "infAP", "xinfAP"])
def test_a_hole_is_said_to_count_as_not_relevant_only_where_it_does(measure):
    report = report_of(study_of({("t", "x"): 1}, {"a": {"t": ["y", "x"]}}, measure=measure))

    assert ("counts as not relevant" in report.advice[0].reason) == (measure == "P@2")


def test_with_single_votes_it_says_so_and_advises_a_seeded_sample_of_second_ones():
    study = with_votes(*duel(60, 2), "x")

    report = report_of(study)

    assert report.over_assessors is None
    assert report.checks[2].finding.startswith("No pair has two votes")
    assert [(each.name, each.pairs) for each in report.advice] == [("second_votes", 100)]
    assert {doc for _, doc in wanted(study)["second_votes"]} == {"hit", "miss"}
    assert wanted(study) == wanted(study) != wanted(study, seed=1)


def test_a_narrow_lead_gets_the_number_of_topics_that_would_settle_it():
    report = report_of(with_votes(*duel(24, 16), "x", "y"))

    topics, pairs = re.search(r"About (\d+) .* some (\d+) pairs", report.advice[-1].reason).groups()
    assert outcomes(report)["topics"] == "weak"
    # Winning 60% of topics leads in 95% of draws from (1.645 / 0.1)^2 * 0.24 = 65 topics on.
    assert int(topics) == pytest.approx(65, abs=10)
    assert int(pairs) == 3 * (int(topics) - 40)


@pytest.mark.parametrize(
    "runs",
    [{}, {"a": {"t": ["x"]}}, {"a": {"t": ["x"]}, "b": {"t": ["x"]}}, {"a": {"other": ["x"]}}],
)
@pytest.mark.parametrize("grade", [-1, 0, 1])
def test_too_little_to_go_by_claims_nothing_and_is_valid_json(runs, grade):
    report = report_of(study_of({("t", "x"): grade}, runs))

    assert outcomes(report)["topics"] == outcomes(report)["assessors"] == "unknown"
    assert "firm" not in report.verdict
    json.dumps(asdict(report), allow_nan=False)
