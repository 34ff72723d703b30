"""Someone who has qrels and a new run wants a comparison, and has nothing but a browser."""

import gzip
import re

import numpy as np
import pytrec_eval
from playwright.sync_api import expect
from scipy import stats

from tests.browser.driving import files
from tests.browser.walking import fresh_start

STEPS = 8
OF_CAMPAIGNS = re.compile(r"state the purpose|upload topics|upload documents", re.IGNORECASE)
_random = np.random.default_rng(5)
TOPICS = [f"{number:03}" for number in range(12)]
QRELS = {t: {f"d{n}": int(_random.integers(4)) for n in range(20)} for t in TOPICS}


def run_with(noise):
    """Grades, blurred. Two documents of each topic have none."""
    docs = [f"d{number}" for number in range(22)]
    return {t: {d: QRELS[t].get(d, 1) + _random.normal(0, noise) for d in docs} for t in TOPICS}


# The new run is the worse, so that a page which put the best one first would be caught.
RUNS = {"new": run_with(2.0), "bm25": run_with(1.2)}


def qrels_file():
    lines = (f"{t} 0 {doc} {grade}\n" for t in TOPICS for doc, grade in QRELS[t].items())
    return files(**{"track.qrels.txt": "".join(lines).encode()})


def run_file(tag):
    lines = (f"{t} Q0 {d} 0 {score} {tag}\n" for t in TOPICS for d, score in RUNS[tag][t].items())
    return files(**{f"{tag}.gz": gzip.compress("".join(lines).encode())})


def ndcg(tag):
    scores = pytrec_eval.RelevanceEvaluator(QRELS, {"ndcg_cut.10"}).evaluate(RUNS[tag])
    return np.array([scores[topic]["ndcg_cut_10"] for topic in TOPICS])


def check_comparison(page):
    new, baseline = ndcg("new"), ndcg("bm25")
    gain = new - baseline
    exact = stats.permutation_test((gain,), np.mean, permutation_type="samples", n_resamples=np.inf)
    counts = f"{(gain > 0).sum()} / {(gain == 0).sum()} / {(gain < 0).sum()}"
    expect(page.locator(".figures li")).to_contain_text(
        [f"{baseline.mean():.4f} bm25", f"{new.mean():.4f} new", f"{-gain.mean():.4f}", counts]
    )
    sentence = page.locator("#sentence").inner_text().replace("\N{MINUS SIGN}", "-")
    low, high = stats.ttest_rel(new, baseline).confidence_interval()
    assert sentence.startswith("new ")
    assert f"[{low:.3f}, {high:.3f}]" in sentence
    assert f"p = {exact.pvalue:.2g}" in sentence


def bring_files(researcher, qrels):
    researcher.start_a_project()
    researcher.click("Compare runs on my qrels")
    researcher.choose("Qrels", qrels)
    researcher.choose("Your new run", run_file("new"))


def test_one_researcher_gets_a_comparison_from_three_files(visit, tmp_path):
    with fresh_start(visit, tmp_path, "researcher") as researcher:
        page, walk = researcher.page, researcher.walk
        bring_files(researcher, qrels_file())
        researcher.choose("The baseline run", run_file("bm25"))
        researcher.click("Compare", exact=True)
        check_comparison(page)
        walk.assert_at_most(STEPS)

        researcher.tab("Overview")
        researcher.click("See the scores")
        assert not OF_CAMPAIGNS.search(" ".join(walk.read.values()))

        # Again, with a faulty file at first, and with no baseline until the page asks for one.
        researcher.click("qrelsmith")
        bring_files(researcher, files(faulty=b"000 0 d1 1\n000 0 d2 high\n"))
        researcher.click("Compare", exact=True)
        expect(page.locator(".jobs li.failed")).to_contain_text("faulty, line 2")
        expect(page.get_by_text("New run: new")).to_be_visible()
        researcher.choose("Qrels", qrels_file())
        researcher.click("Compare", exact=True)
        expect(page.locator(".figures li").first).to_contain_text(f"{ndcg('new').mean():.4f}")
        researcher.click("Add a baseline")
        researcher.choose("The baseline run", run_file("bm25"))
        researcher.click("Compare", exact=True)
        check_comparison(page)
        researcher.look()
