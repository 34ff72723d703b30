import pytest

from monitoring import clock
from monitoring.slos.budgets import burn_series
from tests.monitoring.scenes import HOUR, START
from tests.monitoring.slos.scenes import DAY


def test_the_worked_example_of_the_manual(service):
    service.checks(24, bad=100)  # These have left the window.
    service.checks(716)
    service.checks(4, bad=45)
    coverage = service.standing("topk_coverage")
    assert coverage["budget"] == {
        "good": 71_820,
        "bad": 180,
        "share_good": 0.9975,
        "allowed": 3600,
        "left": 0.95,
    }
    assert (coverage["short_burn"], coverage["long_burn"], coverage["state"]) == (9, 6, "burning")


def test_each_objective_counts_its_own_of_the_log(service):
    service.set(latency={"target_p95": "200ms"})
    service.log(180, latency_ms=200)
    service.log(6, latency_ms=200.1, thumbs="down")
    service.log(14, latency_ms=50, thumbs="up")
    service.log(1, error=True)
    counted = [service.standing(kind) for kind in ("availability", "latency", "satisfaction")]
    assert [(s["budget"]["good"], s["budget"]["bad"], s["long_burn"]) for s in counted] == [
        (200, 1, pytest.approx(100 / 201)),
        (194, 6, 0.6),
        (14, 6, 1),
    ]
    assert service.standing("topk_coverage")["state"] == "no_data"


def test_probes_stand_for_latency_until_the_log_has_some(service):
    service.checks(2, slow=10, errors=20)
    assert service.standing("latency")["budget"]["share_good"] == 70 / 80
    service.log(5, latency_ms=20)
    assert [each["schedule"] for each in service.standing("latency")["sources"]] == [None]


def test_a_busy_log_does_not_drown_the_probes_that_saw_an_outage(service):
    service.checks(9)
    service.log(5000)
    service.checks(1, errors=100)
    availability = service.standing("availability")
    assert (availability["budget"]["share_good"], availability["short_burn"]) == (0.9, 100)
    assert service.standing("topk_coverage")["budget"]["share_good"] == 1


def test_a_schedule_that_does_not_count_is_left_out(service):
    service.checks(3, bad=100)
    service.project.schedules.update(counts_for_slos=False)
    assert service.standing("topk_coverage")["sources"] == []


def test_windows_stretch_for_a_daily_schedule_and_for_ratings(service):
    service.checks(3, every=DAY)
    service.log(1, thumbs="up")
    sources = [service.standing(kind)["sources"][0] for kind in ("topk_coverage", "satisfaction")]
    assert [(s["short_window"], s["long_window"], s["critical_at"]) for s in sources] == [
        ("1d", "3d", 5),
        ("4h", "1d", 2.75),
    ]


def test_a_series_has_the_worst_source_of_each_step_and_gaps(service):
    service.set(latency={"enabled": False})
    service.checks(1, bad=10)
    service.checks(1, errors=4)
    service.log(9)
    service.log(1, error=True)
    service.wait(2 * HOUR)
    service.checks(1, bad=5)
    with clock.held_at(service.now):
        series = burn_series(service.project, START, service.now, HOUR)
    assert [at for at, _ in series["topk_coverage"]] == [START + n * HOUR for n in range(5)]
    assert {kind: [rate for _, rate in points] for kind, points in series.items()} == {
        "availability": [None, 10, 4, None, 0],
        "topk_coverage": [None, 2, 0, None, 1],
        "satisfaction": [None] * 5,
    }
