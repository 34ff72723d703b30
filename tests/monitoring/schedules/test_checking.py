import pytest

from monitoring import clock, ticks
from monitoring.models.schedules import Check, Schedule
from monitoring.schedules import checking
from monitoring.schedules.signs import signs_of
from pooling.models.endpoints import Endpoint
from projects.job_runner import run_next
from projects.models import Lane
from projects.models.hosts import AllowedHost
from qrelsmith_site.celery import app
from tests.engines import results
from tests.monitoring.scenes import HOUR, START, TOPICS, tick_at
from tests.monitoring.schedules.conftest import answer, troubles


def check_at(hour):
    tick_at(START + hour * HOUR)
    return Check.objects.get(at=START + hour * HOUR)


def test_the_golden_topics_are_asked_and_no_run_is_made(live, engine):
    live.release("v2", TOPICS[:3])

    check = check_at(0)

    assert engine.queries == ["query 1", "query 2", "query 3"]
    assert (check.release.name, check.recall, check.queries, check.errors) == ("v2", 0.5, 3, 0)
    assert check.latency > 0
    assert live.schedule.baseline_name == "the check of 2 Mar 2026, 00:00 UTC"
    assert live.campaign.counts()["runs"] == 0


def test_an_outage_has_no_quality_and_an_empty_answer_scores_0(live, engine):
    check_at(0)
    engine.answer = (503, {"error": "down"})
    outage = check_at(1)
    assert (outage.state, outage.recall, outage.good, outage.bad) == ("outage", None, 0, 0)
    assert (outage.queries, outage.errors, len(engine.requests)) == (10, 10, 10 + 5)
    assert "HTTP 503" in outage.problem
    assert not signs_of(live.project).recall_down

    engine.answer = results()
    empty = check_at(2)
    assert (empty.state, empty.recall, empty.bad, empty.errors) == ("worse", 0, 10, 0)


def test_failed_queries_are_left_out_of_quality_and_of_the_baseline(live, engine):
    engine.answer = lambda asked: (500, {}) if asked.json["query"] == "query 4" else answer(asked)
    assert (check_at(0).unrated, live.schedule.baseline) == (9, None)
    assert "There is no baseline" in troubles(live)[0]

    failing, engine.answer = engine.answer, answer
    check_at(1)
    engine.answer = failing
    part = check_at(2)

    assert (part.state, part.recall, part.good, part.bad) == ("partial", None, 9, 0)
    assert (part.queries, part.errors, troubles(live)) == (10, 1, [])


def test_lists_with_nothing_relevant_do_not_become_the_baseline(live, engine):
    engine.answer = results("other-id")

    check = check_at(0)

    assert (check.recall, check.good, live.schedule.baseline) == (0, 0, None)
    assert "document ids" in troubles(live)[0]


def withdraw(live, engine):
    live.project.releases.update(withdrawn=START)


def lose_the_key(live, engine):
    settings = Endpoint.objects.get().settings | {"auth": "api_key"}
    Endpoint.objects.update(settings=settings, sealed="sealed under another secret key")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda live, engine: AllowedHost.objects.all().delete(), "not an allowed host"),
        (lambda live, engine: Endpoint.objects.all().delete(), "endpoint has been removed"),
        (lambda live, engine: engine.in_turn((401, {})), "Check the credentials"),
        (lambda live, engine: Schedule.objects.update(level=3), "grade of 3 or more"),
        (lambda live, engine: live.project.topics.update(query=""), "cannot be sent"),
        (lose_the_key, "cannot be read"),
        (withdraw, "no release"),
    ],
)
def test_a_fault_of_the_set_up_is_loud_and_no_outage(live, engine, spoil, cause):
    spoil(live, engine)

    check = check_at(0)

    assert (check.state, check.outage, check.queries, check.errors) == ("fault", False, 0, 0)
    assert cause in check.problem
    assert troubles(live) == [check.problem]


def test_the_alert_ends_with_the_fault_or_with_the_schedule(live, engine):
    engine.answer = (401, {})
    check_at(0)
    engine.answer = answer
    check_at(1)
    assert troubles(live) == []

    withdraw(live, engine)
    check_at(2)
    live.campaign.owner.send("DELETE", live.campaign.path + live.path)
    live.campaign.counts()
    assert (troubles(live), live.project.alerts.filter(pattern="no_checks").count()) == ([], 2)


def test_topics_that_a_slow_engine_leaves_no_time_for_have_not_failed(live, monkeypatch):
    monkeypatch.setattr(checking, "LONGEST_SECONDS", 0)

    check = check_at(0)

    assert (check.state, check.queries, check.errors) == ("partial", 1, 0)
    assert check.problem == "Time ran out before 9 topics could be asked."


def test_check_now_joins_a_waiting_check_and_works_while_paused(live):
    owner, path = live.campaign.owner, f"{live.campaign.path}{live.path}checks/"
    with clock.held_at(START):
        live.campaign.change(live.path, paused=True)
        first = owner.post(path).json()
        assert owner.post(path).json() == first
        assert live.campaign.do(f"{live.path}checks/")["state"] == "good"

    tick_at(START + HOUR)
    assert Check.objects.count() == 1


def test_a_check_is_dated_by_its_end(live, engine, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: START + len(engine.requests) * HOUR / 60)

    tick_at(START)

    assert Check.objects.get().at == START + HOUR / 6


def test_a_check_that_waits_is_missed_after_two_intervals_but_not_for_downtime(live):
    def review_alone(hour):
        with clock.held_at(START + hour * HOUR):
            ticks.tick()
            while run_next(app, Lane.WATCH):
                pass
        return len(troubles(live))

    check_at(0)
    assert [review_alone(hour) for hour in (50, 51, 52.1, 52.5)] == [0, 0, 0, 1]
