from datetime import timedelta
from math import log2

import pytest

from monitoring.models.schedules import Check
from monitoring.schedules import history
from monitoring.schedules.signs import signs_of
from tests.monitoring.scenes import HOUR, START, TOPICS, lists

LATER = START + 100 * HOUR


def test_a_check_has_the_figures_worked_out_by_hand(scene):
    check = scene.check()

    ideal = 2 + 1 / log2(3) + 1 / log2(4) + 1 / log2(5)
    assert (check.recall, check.mrr, check.precision) == pytest.approx((2 / 4, 1, 2 / 10))
    assert (check.ndcg, check.judged) == pytest.approx(((2 + 1 / log2(4)) / ideal, 3 / 10))
    assert (check.good, check.bad, check.stale, check.state) == (10, 0, 0, "good")


def test_a_trend_keeps_a_dip_and_leaves_a_gap_for_an_outage(scene):
    since = START + timedelta(microseconds=123_456)
    scene.check(since + HOUR, jobs=False)
    scene.check(since + 2 * HOUR, bad=4, jobs=False)
    Check.objects.create(schedule=scene.schedule, at=since + 3 * HOUR, outage=True, errors=10)
    scene.check(since + 8 * HOUR, bad=5, failed=5, jobs=False)
    Check.objects.filter(bad=4).update(latency=30)

    dip, outage, part = history.trend(scene.schedule, since, LATER, 2 * HOUR)

    assert [(each.at - since) / HOUR for each in (dip, outage, part)] == [2, 4, 8]
    assert (dip.means["recall"], dip.lowest["recall"], dip.checks) == pytest.approx((0.4, 0.3, 2))
    assert (dip.latency, outage.latency) == (30, None)
    assert (outage.means["recall"], outage.outages, outage.errors) == (None, 1, 10)
    assert (part.means["recall"], part.outages, part.bad) == (None, 0, 5)


def test_the_signs_tell_recall_from_mrr_and_stale_from_both(scene):
    def signs(hour, answers):
        scene.check(START + hour * HOUR, answers, jobs=False)
        found = signs_of(scene.project)
        return found.recall_down, found.mrr_down, found.stale

    without_b = {t: [f"{t}{letter}" for letter in "axuv"] for t in TOPICS}
    assert signs(0, lists()) == (False, False, False)
    assert signs(1, without_b) == (True, False, False)
    assert signs(2, lists(stale=6, bad=1)) == (False, False, True)
    assert signs(3, lists(bad=2)) == (True, True, False)
    assert signs_of(scene.project).examples[0] == (
        "Topic 1 “query 1”: Recall@10 is 0.000, under its floor of 0.450. "
        "It lost 1a (gone), 1b (gone)."
    )
