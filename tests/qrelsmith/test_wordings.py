import random
from statistics import fmean

import polars as pl
import pytest
import pytrec_eval

from qrelsmith.measures import parse_measure
from qrelsmith.ranking import rank_results
from qrelsmith.run_checks import check_coverage
from qrelsmith.scoring import NothingInCommon
from qrelsmith.wordings import WordingsScorer, means_by_topic, repeated_for_wordings

TREC_NAMES = {
    "nDCG@10": "ndcg_cut_10",
    "nDCG": "ndcg",
    "AP": "map",
    "P@5": "P_5",
    "R@10": "recall_10",
    "RR": "recip_rank",
    "Bpref": "bpref",
    "Rprec": "Rprec",
    "NumRet": "num_ret",
    "NumRel": "num_rel",
    "NumRelRet": "num_rel_ret",
}


def frame(nested, column):
    rows = [(topic, doc, value) for topic, docs in nested.items() for doc, value in docs.items()]
    return pl.DataFrame(rows, schema=["topic", "doc", column], orient="row")


def score(qrels, wordings, run, *names):
    scorer = WordingsScorer(frame(qrels, "grade"), wordings)
    return scorer.score(rank_results(frame(run, "score")), [parse_measure(each) for each in names])


@pytest.mark.parametrize("seed", range(5))
def test_a_topic_scores_the_mean_of_what_pytrec_eval_gives_its_answered_wordings(seed):
    draw, docs = random.Random(seed), [f"d{n}" for n in range(40)]
    qrels = {
        topic: {doc: draw.randrange(4) for doc in draw.sample(docs, draw.randint(1, 25))}
        for topic in "abcdefgh"
    }
    # Ids that sort far from their topics' own.
    wordings = {f"{n}{topic}": topic for topic in qrels for n in range(draw.randrange(5))}
    topic_of = wordings | {topic: topic for topic in qrels}
    run = {
        key: {doc: float(draw.randrange(9)) for doc in draw.sample(docs, draw.randint(1, 30))}
        for key in [*draw.sample(sorted(topic_of), len(topic_of) // 2), "5stranger"]
    }
    repeated = {key: qrels[topic] for key, topic in topic_of.items()}
    oracle = pytrec_eval.RelevanceEvaluator(repeated, set(TREC_NAMES.values())).evaluate(run)

    scored = score(qrels, wordings, run, *TREC_NAMES)

    by_topic = {t: [oracle[key] for key in oracle if topic_of[key] == t] for t in qrels}
    assert any(len(lists) > 1 for lists in by_topic.values())
    for ours, theirs in TREC_NAMES.items():
        for topic, value in zip(qrels, scored.values[ours], strict=True):
            if by_topic[topic]:
                assert value == pytest.approx(fmean(each[theirs] for each in by_topic[topic]))
            elif ours != "NumRel":
                assert value == 0
    assert scored.missing_topics == [topic for topic in qrels if not by_topic[topic]]
    assert scored.extra_topics == ["5stranger"]


def test_the_judged_share_is_a_mean_too_and_a_topic_counts_once():
    run = {"1": {"a": 2.0, "b": 1.0}, "w": {"a": 4.0, "x": 3.0, "y": 2.0, "z": 1.0}}

    scored = score({"1": {"a": 1, "b": 0}}, {"w": "1"}, run, "P@4", "NumQ")

    assert scored.judged["P@4"].tolist() == [(1 + 1 / 4) / 2]
    assert scored.values["NumQ"].tolist() == [1]


def test_a_wording_of_a_topic_without_grades_is_nothing_in_common():
    with pytest.raises(NothingInCommon):
        score({"1": {"a": 1}}, {"w": "2"}, {"w": {"a": 1.0}}, "AP")


def test_qrels_are_repeated_under_each_wording():
    qrels = frame({"1": {"a": 2, "b": 0}, "2": {"c": 1}}, "grade")

    repeated = repeated_for_wordings(qrels, {"0w": "2", "x": "ungraded"})

    assert repeated.rows() == [("0w", "c", 1), ("1", "a", 2), ("1", "b", 0), ("2", "c", 1)]


def test_latency_is_averaged_by_topic():
    assert means_by_topic({"1": 10, "w": 30, "2": 7}, {"w": "1"}) == {"1": 20, "2": 7}


def test_a_wording_is_no_unknown_topic_and_those_left_out_are_told():
    ranking = rank_results(frame({"1a": {"d": 1.0}, "9": {"d": 1.0}}, "score"))
    wordings = {"1a": "1", "1b": "1", "2a": "2"}

    findings = check_coverage(
        ranking, topics=["1", "2"], without_text=list, depth=10, wordings=wordings
    )

    assert {each.code: each.examples for each in findings} == {
        "unknown_topics": ["9"],
        "missing_topics": ["2"],
        "missing_wordings": ["1b"],
        "no_text": ["d"],
    }
