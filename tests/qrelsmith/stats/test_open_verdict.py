"""What is declared settled, against testing differences from all over their ranges."""

from collections import Counter

import numpy as np
import pytest

from qrelsmith.stats.comparisons import compare_scores
from qrelsmith.stats.method import Method
from qrelsmith.stats.open_lead import OpenLead
from qrelsmith.stats.open_verdict import OpenVerdict, verdict_of

TOPICS = 9


def between(least, most):
    least, most = np.array(least, float), np.array(most, float)
    return OpenLead(least, least, most)


def is_significant(differences, method, others):
    scores = {"a": np.zeros(TOPICS), "b": differences, **others}
    return compare_scores(scores, method, baseline="a")[0].significant


@pytest.mark.parametrize("family", [1, 3])
@pytest.mark.parametrize("test", ["randomization", "t"])
def test_a_settled_verdict_holds_wherever_the_differences_end(test, family):
    generator, method, seen = np.random.default_rng(3), Method(test=test), Counter()
    for _ in range(60):
        least = generator.normal(generator.uniform(-0.25, 0.2), 0.1, TOPICS).round(2)
        most = least + generator.choice([0, 0.05, 0.15], TOPICS)
        settled = verdict_of(between(least, most), method, family=family).significant
        seen[settled] += 1
        for share in [0, 1, *generator.choice([0, 0.5, 1], (10, TOPICS))] * (settled is not None):
            others = {str(n): generator.normal(0.1, 0.1, TOPICS) for n in range(family - 1)}
            assert is_significant(least + share * (most - least), method, others) == settled

    assert min(seen[outcome] for outcome in (True, False, None)) >= 3


def test_the_lead_can_be_settled_while_the_test_is_open():
    verdict = verdict_of(between([0.5] + [0] * 8, [0.5] * 9), Method())

    assert (verdict.sign, verdict.significant) == (1, None)
    assert verdict.on_lead("B", "A") == (
        "B is ahead of A on these 9 topics, whatever grades the holes get."
    )
    assert "may still change" in verdict.on_test


def test_the_test_can_be_settled_while_the_lead_is_open():
    verdict = verdict_of(between([-0.3, 0.3] * 4 + [-0.1], [-0.3, 0.3] * 4 + [0.1]), Method())

    assert (verdict.sign, verdict.significant) == (None, False)
    assert "depends on the holes" in verdict.on_lead("B", "A")
    assert verdict.on_test.endswith("the difference is not significant.")


def test_a_correction_keeps_open_what_is_significant_alone():
    # Only 2 of the 512 patterns of signs reach nine wins: p is 0.0039.
    lead = between(np.arange(1, 10) / 20, np.arange(2, 11) / 20)

    settled = [verdict_of(lead, Method(), family=family).significant for family in (12, 13)]

    assert settled == [True, None]
    assert verdict_of(lead, Method(correction="none"), family=13).significant


@pytest.mark.parametrize("test", ["wilcoxon", "bootstrap"])
def test_a_test_with_no_bound_is_settled_only_when_nothing_can_move(test):
    wins, method = np.arange(1, 10) / 20, Method(test=test)

    assert verdict_of(between(wins, wins + 0.001), method).significant is None
    assert verdict_of(between(wins, wins), method) == OpenVerdict(9, 1, True, can_move=False)


def test_tukeys_test_of_several_runs_is_never_said_to_be_settled():
    lead = between([0.2] * 9, [0.2] * 9)

    assert verdict_of(lead, Method(test="tukey"), family=3).significant is None
