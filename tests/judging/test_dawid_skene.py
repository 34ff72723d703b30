import math
from itertools import product

import numpy as np
import pytest

from judging.consensus import Evidence, Rule, decide
from judging.models import Assessor
from judging.models.disputes import StoredFit
from judging.weighing import Weights
from qrelsmith.stats.dawid_skene import Fit
from tests.campaign import run_jobs, run_text, upload
from tests.judging.steps import (
    change,
    import_votes,
    labels_file,
    manifest_of,
    pooled,
    provenance_of,
    released,
)
from tests.workflows.test_setting_up import levels

CAREFUL = np.full((3, 3), 0.02) + 0.94 * np.eye(3)
RANDOM = np.full((3, 3), 1 / 3)
# 1 and 2 are careful, 3 and 4 answer at random, and 5 has shared only two items.
WEIGHTS = Weights(
    [0, 1, 2],
    [1, 2, 3, 4, 5],
    [50, 50, 50, 50, 2],
    Fit(np.full(3, 1 / 3), np.array([CAREFUL, CAREFUL, RANDOM, RANDOM, CAREFUL])),
)
# Two who agree, and a third whose grades have nothing to do with theirs.
VOTES = {
    f"d{n}": [grade, grade, noise]
    for n, (_, grade, noise) in enumerate(product(range(5), range(4), range(4)))
}


@pytest.mark.parametrize(
    ("votes", "on_tie", "expected"),
    [
        ({1: 2, 3: 0, 4: 0}, "adjudicate", ("settled", 2, "dawid_skene")),
        ({1: 1, 2: 2, 3: 2}, "adjudicate", ("disputed", None, "unsure")),
        ({1: 0, 2: 2}, "lower", ("disputed", None, "disagreement")),
        ({3: 1, 4: 1}, "adjudicate", ("settled", 1, "unanimous")),
        ({3: 2}, "adjudicate", ("settled", 2, "single_vote")),
        ({1: 1, 2: 2}, "lower", ("settled", 1, "lower_median")),
        ({1: 1, 2: 2}, "extra_vote", ("open", None, "")),
        ({3: 1, 5: 2}, "adjudicate", ("disputed", None, "tie")),
        ({1: 2, 3: 1, 99: 1}, "adjudicate", ("settled", 1, "majority")),
    ],
)
def test_how_the_fit_meets_the_rest_of_the_rule(votes, on_tie, expected):
    rule = Rule([0, 1, 2], 0.3, on_tie, frozenset({7}), WEIGHTS)

    assert decide(len(votes), Evidence(votes), rule)[:3] == expected


def test_a_ruling_stands_against_a_sure_fit():
    rule = Rule([0, 1, 2], 0.3, "adjudicate", frozenset(), WEIGHTS)

    assert decide(3, Evidence({1: 2, 2: 2, 3: 0}, ruling=0), rule).grade == 0


def test_the_order_of_the_votes_does_not_change_a_fit():
    rows = np.array([(n, *v) for n, votes in enumerate(VOTES.values()) for v in enumerate(votes)])

    fits = [Weights.fitted(each, range(4)).as_json() for each in (rows, rows[::-1])]

    assert fits[0] == fits[1]


def test_choosing_it_outvotes_a_random_assessor_and_going_back_restores_the_disputes(campaign):
    import_votes(campaign, **VOTES)
    # In 6 of the 16 patterns, the third is two grades or more from the others.
    assert campaign.counts()["open_disputes"] == 30

    change(campaign, consensus="dawid_skene")

    assert campaign.counts()["open_disputes"] == 0
    assert released(campaign) == {("t", doc): votes[0] for doc, votes in VOTES.items()}
    change(campaign, consensus="majority")
    assert campaign.counts()["open_disputes"] == 30


def test_the_outlook_weighs_each_vote_by_who_gave_it(campaign):
    change(campaign, consensus="dawid_skene")
    votes = [("t", doc, f"voter-{n}", grade) for doc in VOTES for n, grade in enumerate(VOTES[doc])]
    votes += [("t", "a", "voter-0", 3), ("t", "a", "voter-2", 0)]
    votes += [("t", "b", "voter-1", 0), ("t", "b", "voter-2", 3)]
    campaign.do("labels/", file=labels_file(votes))
    for doc in "ab":
        campaign.do("runs/", file=upload(run_text(doc, {"t": [doc]})))

    runs = campaign.get("outlook/", measure="P@1")["runs"]

    assert {run["run"]: run["score"] for run in runs} == {"a": 1, "b": 0}


def test_a_line_can_be_worked_out_from_its_votes_and_the_manifests_entry(campaign):
    change(campaign, consensus="dawid_skene")
    import_votes(campaign, **VOTES)
    released(campaign)

    entry = manifest_of(campaign, "v1")["consensus"]

    lines = [line for line in provenance_of(campaign, "v1") if line["basis"] == "dawid_skene"]
    assert len(lines) == 60
    for line in lines:
        people = entry["fit"]["assessors"]
        odds = [
            prior
            * math.prod(people[v["assessor"]]["confusion"][true][v["grade"]] for v in line["votes"])
            for true, prior in enumerate(entry["fit"]["prevalence"])
        ]
        assert odds[line["grade"]] / sum(odds) == pytest.approx(line["confidence"], abs=1e-6)
        assert line["confidence"] >= entry["confidence"]


def test_a_few_votes_wait_for_the_end_of_judging_and_a_ruling_calls_for_no_fit(campaign):
    (first,) = pooled(campaign, people=["first"])
    change(campaign, consensus="dawid_skene")
    import_votes(campaign, **VOTES)
    import_votes(campaign, late=[0, 3, 1])
    assert StoredFit.objects.values_list("items", "behind").get() == (80, 1)

    campaign.judge_all(first, lambda *pair: 1)
    run_jobs()
    assert StoredFit.objects.values_list("items", "behind").get() == (81, 0)

    StoredFit.objects.update(items=1)  # Which a refit would put right.
    assert campaign.rule_all(campaign.owner, lambda *pair: 2) == [("t", "late")]
    assert campaign.counts()["pending_jobs"] == 0
    assert StoredFit.objects.get().items == 1
    assert released(campaign)["t", "late"] == 2


def test_a_refit_settles_the_earlier_disputes_that_it_is_sure_of(campaign):
    change(campaign, consensus="dawid_skene")
    import_votes(campaign, early=[3, 3, 0])
    assert campaign.counts()["open_disputes"] == 1

    import_votes(campaign, **VOTES)

    assert campaign.counts()["open_disputes"] == 0


def test_the_fit_follows_work_that_is_set_aside_and_a_mapped_scale(campaign):
    change(campaign, consensus="dawid_skene")
    import_votes(campaign, **VOTES)

    campaign.do("rubric/scale/", levels=levels(0, 1), mapping={"0": 0, "1": 0, "2": 1, "3": 1})

    assert campaign.counts()["open_disputes"] == 0
    assert released(campaign) == {("t", doc): votes[0] // 2 for doc, votes in VOTES.items()}
    assert manifest_of(campaign, "v1")["consensus"]["fit"]["grades"] == [0, 1]
    campaign.do(f"quality/assessors/{Assessor.objects.get(name='voter-0').pk}/aside/")
    # The two who are left differ on half of the items, and nothing tells which to believe.
    assert campaign.counts()["open_disputes"] == 40
    released(campaign, "v2", provisional=True)
    assert manifest_of(campaign, "v2")["counts"]["open_by_lower_median"] == 40
