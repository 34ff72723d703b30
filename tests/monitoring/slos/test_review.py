import pytest

from monitoring import clock
from monitoring.models.drift import DriftKind, DriftState
from monitoring.slos.settings import change_settings
from tests.monitoring.scenes import HOUR, START, TOPICS, lists, ranked, tick_at, watched
from tests.monitoring.slos.scenes import DAY


def states(service):
    return [f"{severity} {state}" for _, severity, state in service.alerts()]


def test_an_alert_warns_grows_critical_and_resolves_after_three_good_checks(service):
    service.checks(48)
    seen = []
    for bad in (45, 45, 45, 45, 0, 0, 0):  # Over six hours: 1.5, 3, 4.5, 6.
        service.checks(bad=bad)
        seen.append(states(service))
    assert seen == [
        [],
        *[["warning open"]] * 2,
        *[["critical open"]] * 3,
        ["critical resolved"],
    ]


def test_the_marks_can_be_set(service):
    service.set(error_budget={"burn_rate_alert": 10, "critical_burn_rate": 12})
    service.checks(200)
    service.checks(6, bad=45)
    assert states(service) == []
    service.checks(6, bad=55)
    assert states(service) == ["warning open"]


def test_a_slow_burn_warns_when_it_closes_the_gate_and_its_repair_resolves_that(service):
    service.checks(20)
    service.checks(49, bad=7)  # A burn rate of 1.4. It has had 343, of the 345 that are allowed.
    assert (states(service), service.gate()["open"]) == ([], True)
    service.checks(bad=7)
    assert (states(service), service.gate()["open"]) == (["warning open"], False)
    service.checks(30, bad=7)
    service.checks(2)
    assert (states(service), service.gate()["open"]) == (["warning resolved"], False)

    service.checks(6, bad=7)
    assert (states(service), service.gate()["open"]) == (["warning resolved"], False)
    service.checks(20)
    assert service.gate()["open"]
    service.checks(60, bad=7)
    assert states(service) == ["warning resolved", "warning open"]


def test_a_slow_burn_that_wavers_in_two_objectives_is_one_alert(service):
    service.checks(20, bad=7, slow=7)
    for bad in (7, 4, 9, 4, 4, 5, 9, 8):
        service.checks(bad=bad, slow=7)
        assert states(service) == ["warning open"]


def test_a_slow_burn_hides_no_fast_one(service):
    service.checks(20, bad=7)
    assert states(service) == ["warning open"]
    service.checks(6, bad=7, slow=15)
    assert [pattern for pattern, *_ in service.alerts()] == ["recall_only", "latency"]


def test_an_alert_speaks_for_the_others_while_the_next_check_is_under_way(service):
    service.checks(6, errors=30)
    for _ in range(2):
        service.log(100, latency_ms=5000)
        assert service.alerts() == [("outage", "critical", "open")]
        service.wait(1.1 * HOUR)


def test_a_fault_that_comes_and_goes_is_one_alert(service):
    for errors in (50, 0, 50, 0, 0, 50, 0):
        service.checks(errors=errors)
        assert service.alerts() == [("outage", "critical", "open")]


def test_no_data_resolves_nothing_even_while_another_source_is_healthy(service):
    service.checks(6, bad=50)
    for _ in range(3):
        assert states(service) == ["critical open"]
        service.checks(24, name="other")
    service.project.schedules.filter(name="live").update(paused=True)
    assert states(service) == ["critical resolved"]


def test_an_alert_outlasts_a_silence_longer_than_the_window(service):
    service.log(100, error=True)
    for _ in range(3):
        assert states(service) == ["critical open"]
        service.wait(20 * DAY)
    service.log(100)
    assert states(service) == ["critical resolved"]


def test_a_daily_schedule_keeps_its_alert_between_checks(service):
    service.checks(5, every=DAY)
    service.checks(every=DAY, bad=45)
    for _ in range(4):
        assert states(service) == ["warning open"]
        service.wait(6 * HOUR)
    service.checks(2, every=DAY)
    assert states(service) == ["warning resolved"]


def test_three_thumbs_down_raise_nothing_and_thirty_do(service):
    service.log(3, thumbs="down")
    assert (service.alerts(), service.standing("satisfaction")["state"]) == ([], "too_few")
    service.log(27, thumbs="down", segments=["phone"])
    assert service.alerts() == [("satisfaction", "critical", "open")]
    assert service.project.alerts.get().examples == [
        "Segment phone: 27 of 27 ratings were thumbs down."
    ]


def test_an_outage_is_seen_though_the_log_falls_silent(service):
    service.checks(5)
    service.log(1000)
    service.checks(errors=100)
    assert service.alerts() == [("outage", "critical", "open")]
    alert = service.project.alerts.get()
    assert alert.title == "Outage: no query is answered"
    assert alert.summary == (
        "In the schedule “live”, 100 of 100 queries failed in the last hour. The burn rate is "
        "100.0, and 16.7 over 6 hours. The error budget is spent, which closes the release gate."
    )


def test_slowness_alone_names_the_slow_segments(service):
    service.log(60, latency_ms=80, segments=["desk"])
    service.log(40, latency_ms=2400, segments=["phone"])
    assert service.alerts() == [("latency_alone", "critical", "open")]
    assert service.project.alerts.get().examples == ["Segment phone: p95 is 2,400 ms."]


def test_one_incident_that_burns_every_budget_is_one_alert(service):
    service.checks(6, errors=30, bad=30, slow=30)
    service.log(30, thumbs="down")
    assert service.alerts() == service.alerts() == [("outage", "critical", "open")]
    assert "Also burning: coverage, latency, satisfaction." in service.project.alerts.get().summary


@pytest.mark.parametrize(("thumbs", "later"), [("up", []), ("down", ["critical open"])])
def test_thumbs_down_get_their_own_alert_only_if_they_outlast_the_repair(service, thumbs, later):
    for _ in range(6):
        service.checks(bad=60)
        service.log(20, thumbs="down")
    assert states(service) == ["critical open"]
    for _ in range(6):
        service.checks()
        service.log(20, thumbs=thumbs)
        seen = states(service)
    assert seen == ["critical resolved", *later]


def test_a_lesser_trouble_does_not_hide_a_graver_one(service):
    service.checks(6, errors=3)
    assert service.alerts() == [("outage", "warning", "open")]
    service.checks(6, errors=3, slow=90)
    assert service.alerts() == [("outage", "warning", "open"), ("latency", "critical", "open")]


def test_switching_an_objective_off_resolves_its_alert(service):
    service.checks(6, slow=50)
    assert states(service) == ["critical open"]
    service.set(latency={"enabled": False})
    assert states(service) == ["critical resolved"]


ONLY_THE_FIRST = {topic: ranked(topic)[:2] for topic in TOPICS}


@pytest.mark.parametrize(
    ("answers", "drifts", "pattern"),
    [
        (ONLY_THE_FIRST, False, "recall_only"),
        (ONLY_THE_FIRST, True, "recall_only"),
        (lists(bad=8), False, "both_down"),
        (lists(bad=8), True, "both_with_drift"),
        (lists(stale=8), False, "judged_share"),
    ],
)
def test_the_signs_of_real_checks_choose_the_runbook(db, answers, drifts, pattern):
    scene = watched()
    if drifts:
        scene.project.drift_reports.create(
            kind=DriftKind.REPRESENTATION, state=DriftState.DRIFT, since=START
        )
    scene.check(START)
    for hour in range(1, 9):
        scene.check(START + hour * HOUR, answers, jobs=hour == 8)
    alert = scene.project.alerts.get()
    assert alert.pattern == pattern
    assert "under its floor" in alert.examples[0]


@pytest.mark.parametrize(("bad", "alerts"), [(8, []), (20, ["critical open"])])
def test_a_stale_golden_set_neither_magnifies_a_few_bad_topics_nor_hides_many(service, bad, alerts):
    service.checks(100)
    service.checks(6, bad=bad, stale=60)
    assert states(service) == alerts


def test_a_tick_reviews_the_log_and_leaves_one_job(service):
    with clock.held_at(START):
        change_settings(service.member, latency={"target_p95": 200})
    service.log(50, latency_ms=300)
    for hour in range(3):
        tick_at(START + hour * HOUR)
    assert service.project.alerts.get().pattern == "latency_alone"
    assert service.project.jobs.filter(kind="monitoring.review_objectives").count() == 1
