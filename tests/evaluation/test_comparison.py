import csv

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower

from tests.campaign import run_text, upload
from tests.evaluation.contest import RR, TOPICS, answer, ask, visit


def compared(campaign, baseline="weak", run="close", **query):
    return answer(campaign, "comparison", baseline=baseline, run=run, **query)


def p_of(a, b):
    return stats.ttest_rel(RR[a], RR[b]).pvalue


def test_the_sentence_has_the_difference_its_interval_and_the_corrected_p(contest):
    low, high = stats.ttest_rel(RR["close"], RR["weak"]).confidence_interval()
    gain = (RR["close"] - RR["weak"]).mean()

    assert compared(contest, test="t")["sentence"] == (
        f"close improved RR by {gain:.3f} over weak, 95% interval [{low:.3f}, {high:.3f}], "
        "corrected p < 0.001 (paired t test, Holm correction for 2 comparisons)."
    )


@pytest.mark.parametrize(
    ("family", "others"),
    [
        ("pair", []),
        ("baseline", [("weak", "strong")]),
        ("all", [("weak", "strong"), ("strong", "close")]),
    ],
)
def test_p_is_corrected_for_the_family_that_was_chosen(contest, family, others):
    raw = [p_of("weak", "close"), *(p_of(*pair) for pair in others)]

    found = compared(contest, test="t", family=family, correction="fdr")

    assert found["p"] == pytest.approx(raw[0])
    assert found["p_adjusted"] == pytest.approx(multipletests(raw, method="fdr_bh")[1][0])


def test_the_same_seed_gives_the_same_p_and_another_does_not(contest):
    first, again, other = (compared(contest, "close", "strong", seed=s)["p"] for s in (1, 1, 2))

    assert first == again != other


def test_topics_come_with_the_greatest_loss_first(contest):
    found = compared(contest, "close", "strong")

    differences = RR["strong"] - RR["close"]
    assert [each["difference"] for each in found["by_topic"]] == pytest.approx(sorted(differences))
    assert found["by_topic"][0]["topic"] == "t10"
    assert [found[key] for key in ("wins", "ties", "losses")] == [
        (np.sign(differences) == sign).sum() for sign in (1, 0, -1)
    ]


def test_it_says_how_many_topics_a_wanted_difference_needs(contest):
    effect = 0.05 / (RR["close"] - RR["weak"]).std(ddof=1)

    needed = compared(contest, wanted=0.05)["topics_needed"]

    assert needed == np.ceil(TTestPower().solve_power(effect, alpha=0.05, power=0.8))


def test_a_difference_as_large_as_the_measure_allows_is_not_refused(campaign):
    for name, docs in (("weak", ["x"]), ("close", ["a"])):
        campaign.do("runs/", file=upload(run_text(name, {"1": docs, "2": docs})))
    campaign.do("releases/", name="v1", file=upload("1 0 a 1\n2 0 a 1\n"))

    assert compared(campaign)["difference"] == 1


def test_segments_come_worst_first_with_small_ones_marked(contest):
    segments = compared(contest)["segments"]

    assert [(each["segment"], each["small"]) for each in segments] == [
        ("language=fr", True),
        ("language=de", False),
        ("language=en", False),
    ]
    expected = stats.ttest_rel(RR["close"][:12], RR["weak"][:12]).confidence_interval()
    assert segments[2]["ci"] == pytest.approx(list(expected))


def test_a_run_with_far_fewer_results_judged_gets_a_caution(contest):
    assert "weak has fewer of its results judged" in compared(contest)["cautions"][0]


def test_topics_that_a_run_lacks_are_named_and_are_no_reason_to_judge_more(scored):
    scored.do("runs/", file=upload(run_text("half", {"t1": ["a"]})))

    cautions = " ".join(compared(scored, "perfect", "half")["cautions"])

    assert ("lacks 1 topic" in cautions, "fewer of its results" in cautions) == (True, False)


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ({"run": "weak"}, 400, "two different"),
        ({"run": "nobody"}, 404, "no run named"),
        ({"measure": "NumRet"}, 400, "not a mean"),
        ({"wanted": "2"}, 400, "RR"),
        ({"alpha": "5"}, 400, "alpha must be"),
        ({"alpha": "nan"}, 400, "alpha"),
        ({"draws": 10**9}, 400, "draws must be"),
    ],
)
def test_a_comparison_that_cannot_be_made_says_why(contest, query, status, cause):
    query = {"baseline": "weak", "run": "close", **query}

    for refused in (ask(contest, "comparison", **query), visit(contest, "compare/", **query)):
        assert (refused.status_code, cause in refused.text) == (status, True)


def test_the_page_starts_with_the_best_run_against_the_next(contest):
    assert "strong could not be told apart from close" in visit(contest, "compare/").text
    assert "weak did worse than strong" in visit(contest, "compare/", run="weak").text


def test_the_download_has_every_topics_two_scores(contest):
    text = visit(contest, "compare/", measure="RR", export="csv").text

    rows = {row["topic"]: row for row in csv.DictReader(text.splitlines())}

    assert [float(rows[topic]["baseline"]) for topic in TOPICS] == list(RR["close"])
    assert [float(rows[topic]["run"]) for topic in TOPICS] == list(RR["strong"])


def test_two_lists_show_text_grades_and_each_documents_rank_in_the_other(scored):
    scored.do("documents/", file=upload("a\tabout a\nx\tabout x\n"))

    found = answer(scored, "rankings", baseline="holey", run="perfect", topic="t1", depth=2)

    holey, perfect = (
        [(each["doc"], each["grade"], each["ranks"], each["text"]) for each in side["results"]]
        for side in found["runs"]
    )
    assert holey == [("x", None, [1, None], "about x"), ("a", 3, [2, 1], "about a")]
    assert perfect == [("a", 3, [2, 1], "about a"), ("c", 1, [None, 2], None)]


def test_one_list_comes_with_the_relevant_documents_that_it_missed(scored):
    found = answer(scored, "rankings", run="holey", topic="t1", depth=1)

    assert [(each["doc"], each["ranks"]) for each in found["missed"]] == [("a", [2])]
    assert found["missed_count"] == 2


def test_a_list_shows_the_words_of_documents_that_have_markup(scored):
    scored.do("documents/", file=upload("a\tabout <b>bold</b> claims\n"))
    scored.change("display/", markup="html")

    [first, *_] = answer(scored, "rankings", run="perfect", topic="t1")["runs"][0]["results"]

    assert first["text"].split() == ["about", "bold", "claims"]
