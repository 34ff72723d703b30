"""GPT-4o's labels of TREC DL 2019 on the server, against NIST's grades and published scores."""

import csv

import pytest

from tests.campaign import upload
from tests.evaluation.sampling import add_model, draw, grade, worked_out
from tests.judging.steps import upload_qrels
from tests.shared_data import shared

TRACK = "data/trec-dl-2019-passage"
RUNS = ("idst_bert_p1", "TUW19-p3-f", "ms_duet_passage", "bm25base_p", "UNH_exDL_bm25")


def grades_in(path):
    lines = map(str.split, shared(path).read_text().splitlines())
    return {(topic, doc): int(given) for topic, _, doc, given in lines}


@pytest.fixture
def model(campaign):
    campaign.do("topics/", file=upload(shared(f"{TRACK}/topics.tsv").read_bytes()))
    return add_model(campaign, grades_in("data/dl-llm-labels/dl19-gpt-4o.qrels.txt"), "gpt-4o")


def test_a_random_sample_brackets_the_check_figures_of_all_the_labels(campaign, model):
    upload_qrels(campaign, "nist", shared(f"{TRACK}/qrels.txt").read_text())
    path, expected = (
        f"models/{model.public_id}/agreement/",
        {"percent": 0.579, "cohen_kappa": 0.3626},
    )
    whole = worked_out(campaign, path)["not_random"]["overall"]

    campaign.do(f"{path}sample/", size=400, seed=1)

    sample = worked_out(campaign, path)["random"]["overall"]
    assert (whole["items"], sample["items"]) == (9260, 400)
    for name, value in expected.items():
        assert whole[name] == pytest.approx(value, abs=5e-5)
        assert sample["intervals"][name][0] < value < sample["intervals"][name][1]


def test_a_sample_of_the_runs_brackets_their_published_precision(campaign, model):
    files = [upload(shared(f"{TRACK}/runs/{run}.gz").read_bytes(), f"{run}.gz") for run in RUNS]
    campaign.owner.post(f"{campaign.path}runs/", file=files)
    nist, drawn = grades_in(f"{TRACK}/qrels.txt"), draw(campaign, 300)
    grade(campaign, drawn, dict.fromkeys(drawn, 0) | nist)
    rows = csv.reader(shared(f"{TRACK}/published-scores.tsv").read_text().splitlines(), "excel-tab")
    published = {run: float(value) for run, measure, value in rows if measure == "P_10-l2"}

    for query in ({}, {"model": model.public_id}):
        found = worked_out(campaign, "estimates/", measure="P(rel=2)@10", **query)["results"]

        assert len(found) == len(RUNS)
        for row in found:
            assert row["low"] <= published[row["run"]] <= row["high"] < row["low"] + 0.25
