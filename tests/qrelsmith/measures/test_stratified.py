import csv
import math
import random
from collections import Counter

import polars as pl
import pytest

import qrelsmith
from qrelsmith.measures import parse_measure
from qrelsmith.ranking import rank_results
from qrelsmith.wordings import WordingsScorer
from tests.qrelsmith.files import as_file
from tests.shared_data import shared

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BOTH = ["xinfAP", "infNDCG"]
# The worked example of NIST's definition, with its two scores.
SAMPLE = "1 0 a 1 2\n1 0 b 1 0\n1 0 c 2 1\n1 0 d 2 -1\n1 0 e 2 0\n1 0 f 2 -1\n"
RUN = {"1": {"b": 5, "a": 4, "d": 3, "x": 2, "c": 1}}
SCORES = pytest.approx([0.477779, 0.650147], abs=1e-6)


def values(qrels, run=RUN, measures=BOTH):
    return qrelsmith.evaluate(qrels, run, measures)["value"].to_list()


def test_the_worked_example_holds_for_a_file_and_for_the_frames_read_from_it():
    frame = qrelsmith.read_qrels(as_file(SAMPLE))

    assert values(as_file(SAMPLE)) == SCORES
    assert values(frame) == SCORES
    assert values(frame.lazy().cast({"stratum": pl.Int8})) == SCORES


def test_a_frame_that_lacks_a_stratum_is_refused():
    frame = pl.DataFrame({"topic": "1", "doc": ["a", "b"], "grade": 1, "stratum": [1, None]})

    with pytest.raises(qrelsmith.InputError, match="row 2: the stratum is missing"):
        values(frame)


def test_each_wording_of_a_topic_is_scored_with_its_strata():
    scorer = WordingsScorer(qrelsmith.read_qrels(as_file(SAMPLE)), {"1a": "1", "1b": "1"})
    rows = [(wording, *result) for wording in ("1a", "1b") for result in RUN["1"].items()]
    run = pl.DataFrame(rows, {"topic": str, "doc": str, "score": float}, orient="row")

    scores = scorer.score(rank_results(run), [parse_measure(name) for name in BOTH])

    assert [scores.values[name][0] for name in BOTH] == SCORES


def test_on_complete_qrels_they_are_ap_and_ndcg():
    qrels = {"1": {"a": 2, "b": 0, "c": 1, "d": 0, "e": 3}, "2": {"a": 0}}

    assert values(qrels) == pytest.approx(values(qrels, measures=["AP", "nDCG"]), abs=1e-4)


def test_only_the_top_thousand_count_unless_a_cutoff_says_otherwise():
    run = {"1": {str(rank): -rank for rank in range(1, 1002)}}

    found = values({"1": {"1001": 1}}, run, [*BOTH, "xinfAP@1001"])

    assert found == pytest.approx([0, 0, 1 / 1001])


def test_inferred_ndcg_is_not_clipped():
    qrels = as_file("1 0 a 1 1\n1 0 b 1 -1\n1 0 c 1 0\n1 0 d 1 0\n")

    # a stands for both results of the run, but for only 4/3 documents of the pool.
    assert values(qrels, {"1": {"a": 2, "b": 1}}, ["infNDCG"]) == [2]


def test_only_a_plain_measure_is_warned_of():
    frame = qrelsmith.read_qrels(as_file(SAMPLE))

    with pytest.warns(UserWarning, match="a sample") as warned:
        values(frame, measures=[*BOTH, "Judged@5", "AP", "nDCG@10"])

    [message] = [str(each.message) for each in warned]
    assert message.startswith("the qrels are a sample, so AP, nDCG@10 may be far")


def test_runs_are_compared_on_their_estimates():
    runs = {"none": {"1": {"x": 1}}, "example": RUN}

    assert qrelsmith.compare(as_file(SAMPLE), runs, BOTH)["difference"].to_list() == SCORES


def slowly(pool, ranking, depth):
    """The definition, word for word. `pool` has each document's stratum and grade."""
    pooled = Counter(stratum for stratum, _ in pool.values())
    judged = Counter(stratum for stratum, grade in pool.values() if grade >= 0)
    times = Counter()
    for stratum, grade in pool.values():
        if grade > 0:
            times[grade] += pooled[stratum] / judged[stratum]
    seen, graded, hits, gains, total = Counter(), Counter(), Counter(), Counter(), 0
    for rank, doc in enumerate(ranking[:depth], 1):
        if doc in pool:
            stratum, grade = pool[doc]
            if grade > 0:
                above = sum(seen[s] * (hits[s] + 1e-5) / (graded[s] + 3e-5) for s in seen)
                total += pooled[stratum] / judged[stratum] * (1 + above) / rank
                gains[stratum] += grade / math.log2(rank + 1)
            seen[stratum] += 1
            graded[stratum] += grade >= 0
            hits[stratum] += grade > 0
    best = [g for g in sorted(times, reverse=True) for _ in range(int(times[g] + 0.500001))]
    ideal = sum(grade / math.log2(rank + 1) for rank, grade in enumerate(best[:depth], 1))
    gained = sum(gain * seen[stratum] / graded[stratum] for stratum, gain in gains.items())
    return [total / times.total(), gained / ideal] if times else [0, 0]


@pytest.mark.parametrize("depth", [3, 30])
def test_random_samples_score_as_the_definition_says(depth):
    draw, docs = random.Random(depth), [f"d{n}" for n in range(30)]
    pools = {
        f"t{topic:02}": {
            doc: (draw.randint(1, 4), draw.choice([-1, -1, -1, 0, 0, 1, 3]))
            for doc in draw.sample(docs, draw.randint(1, 25))
        }
        for topic in range(40)
    }
    rankings = {topic: draw.sample(docs, draw.randint(0, 30)) for topic in pools}
    rows = [(topic, doc, *pool[doc]) for topic, pool in pools.items() for doc in pool]
    qrels = pl.DataFrame(rows, ["topic", "doc", "stratum", "grade"], orient="row")
    run = {topic: {doc: -n for n, doc in enumerate(each)} for topic, each in rankings.items()}

    found = qrelsmith.evaluate(qrels, run, [f"{name}@{depth}" for name in BOTH], per_topic=True)

    expected = [score for topic in pools for score in slowly(pools[topic], rankings[topic], depth)]
    assert found["value"].to_list() == pytest.approx(expected)


def test_they_agree_with_nists_figures_for_precision_medicine():
    folder = shared("data/sampled-qrels")
    with (folder / "expected.tsv").open() as file:
        expected = {
            (row["run"], row["topic"], measure): float(row[column])
            for row in csv.DictReader(file, delimiter="\t")
            for measure, column in (("xinfAP@100", "infAP"), ("infNDCG@100", "infNDCG"))
        }
    runs = {path.stem: path for path in folder.glob("*.run")}

    found = qrelsmith.evaluate(
        folder / "qrels-sample.txt", runs, ["xinfAP@100", "infNDCG@100"], per_topic=True
    )

    scores = {row[:3]: row[3] for row in found["run", "topic", "measure", "value"].rows()}
    assert len(expected) == 48
    assert scores == pytest.approx(expected, abs=5.1e-5)
