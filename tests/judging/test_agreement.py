import random
from html import unescape

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from tests.campaign import Campaign, run_jobs
from tests.judging.steps import change, import_votes, pooled, released, send, vote

KAPPAS = {"cohen_kappa": None, "linear_kappa": "linear", "weighted_kappa": "quadratic"}


def test_figures_kept_up_through_corrections_equal_those_worked_out_from_scratch(campaign):
    draw, size = random.Random(5), 12
    people = pooled(campaign, {"t": [f"d{number}" for number in range(size)]}, votes=3)
    grades = np.array([draw.choices(range(4), k=size) for _ in people])
    # Everyone is given the items in the same order, so a column is an item.
    held = [[vote(campaign, p, int(g)) for g in row] for p, row in zip(people, grades, strict=True)]
    for step in range(40):
        if step % 5 == 0:
            run_jobs()
        who, item = draw.randrange(3), draw.randrange(size)
        grades[who, item] = grade = draw.randrange(4)
        send(people[who], held[who][item], grade)
    run_jobs()

    figures = campaign.get("agreement/")

    assert figures["items"] == size
    for pair, (one, other) in zip(figures["pairs"], [(0, 1), (0, 2), (1, 2)], strict=True):
        assert pair["percent"] == pytest.approx(np.mean(grades[one] == grades[other]))
        for name, weights in KAPPAS.items():
            kappa = cohen_kappa_score(grades[one], grades[other], labels=range(4), weights=weights)
            assert pair[name] == pytest.approx(kappa)
    table, _ = inter_rater.aggregate_raters(grades.T)
    assert figures["fleiss_kappa"] == pytest.approx(inter_rater.fleiss_kappa(table))
    for level, alpha in figures["alpha"].items():
        assert alpha == pytest.approx(krippendorff.alpha(grades, level_of_measurement=level))


def test_without_overlap_every_figure_is_null(campaign):
    figures = campaign.get("agreement/")

    assert (figures["items"], figures["pairs"]) == (0, [])
    assert {figures[name] for name in ("percent", *KAPPAS, "fleiss_kappa", "warning")} == {None}


def test_a_ruling_is_not_a_vote(campaign):
    import_votes(campaign, a=[0, 3], b=[1, 1])
    before = campaign.get("agreement/")

    campaign.rule_all(campaign.owner, lambda *_: 3)
    run_jobs()

    assert campaign.get("agreement/") == before


def test_one_projects_votes_do_not_count_in_another(campaign):
    import_votes(Campaign("other"), a=[0, 3], b=[3, 0])

    import_votes(campaign, a=[1, 1])

    assert [campaign.get("agreement/")[name] for name in ("items", "percent")] == [1, 1]


def test_low_agreement_warns_and_never_blocks(campaign):
    change(campaign, on_tie="lower")
    import_votes(campaign, a=[1, 2], b=[2, 1])

    assert "under this project's mark of 0.75" in campaign.get("agreement/")["warning"]
    assert len(released(campaign)) == 2
    change(campaign, min_agreement=-1)
    assert campaign.get("agreement/")["warning"] is None


@pytest.mark.parametrize(
    ("metric", "name", "weights"),
    [
        ("cohens_kappa", "Cohen's kappa", None),
        ("weighted_kappa", "Quadratic weighted kappa", "quadratic"),
    ],
)
def test_the_mark_applies_to_the_statistic_that_the_project_names(campaign, metric, name, weights):
    votes = [[0, 0], [0, 1], [1, 1], [2, 3], [3, 3], [2, 1], [3, 2], [0, 0]]
    import_votes(campaign, **{f"d{number}": pair for number, pair in enumerate(votes)})
    kappa = cohen_kappa_score(*zip(*votes, strict=True), weights=weights)

    change(campaign, agreement_metric=metric, min_agreement=0.9)
    run_jobs()

    told = f"{name} is {kappa:.3f}, under this project's mark of 0.9."
    assert campaign.get("agreement/")["warning"] == told
    browser = campaign.owner.browser()
    for page in ("", "agreement/"):
        assert told in unescape(browser.get(f"/projects/trial/{page}").text)
    assert "limit-line" not in browser.get("/projects/trial/agreement/topics/").text
    change(campaign, min_agreement=kappa - 0.001)
    assert campaign.get("agreement/")["warning"] is None
