import json
import subprocess

import polars as pl
from scipy.stats import kendalltau

from tests.serving import COMMAND
from tests.shared_data import shared


def test_a_twentieth_of_nists_judgments_ranks_the_runs_nearly_as_nist_did():
    folder = shared("data/trec-dl-2019-passage")
    options = ["-m", "nDCG@10", "--budget", "463", "--strategy", "adaptive", "--format", "json"]
    runs = sorted((folder / "runs").iterdir())

    printed = subprocess.check_output([COMMAND, "simulate", folder / "qrels.txt", *runs, *options])

    answer = json.loads(printed)
    published = pl.read_csv(folder / "published-scores.tsv", separator="\t")
    official = published.filter(measure="ndcg_cut_10")
    estimates = [answer["estimates"][run] for run in official["run"]]
    assert len(estimates) == 37
    assert len({tuple(pair) for pair in answer["judged"]}) == 463
    assert kendalltau(estimates, official["value"]).statistic >= 0.9
