"""NIST's sampled qrels as a release, against the track's official figures."""

import csv

import pytest

from tests.campaign import upload
from tests.shared_data import shared


def test_the_scores_are_the_official_ones(campaign):
    folder = shared("data/sampled-qrels")
    campaign.do("releases/", name="pm", file=upload((folder / "qrels-sample.txt").read_bytes()))
    for run in folder.glob("*.run"):
        campaign.do("runs/", file=upload(run.read_bytes()), name=run.stem)
    names = {"xinfAP@100": "infAP", "infNDCG@100": "infNDCG"}

    results = campaign.get("releases/pm/scores/", measure=list(names), per_topic=True)["results"]

    found = {
        (each["run"], topic["topic"], names[each["measure"]]): topic["value"]
        for each in results
        for topic in each["topics"]
    }
    rows = csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    official = {
        (r["run"], r["topic"], name): float(r[name]) for r in rows for name in names.values()
    }
    assert found == pytest.approx(official, abs=5.1e-5)
