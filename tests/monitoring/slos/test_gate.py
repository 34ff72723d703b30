from datetime import datetime

import httpx
import pytest

import qrelsmith
from monitoring import clock
from monitoring.models.schedules import Check
from qrelsmith.client.errors import Refused
from tests.monitoring.scenes import HOUR, START, watched
from tests.monitoring.slos.scenes import DAY, GATE, OVERRIDE, Service


@pytest.fixture
def spent(service):
    """Eight hours of outage in thirty days, of the 7.2 that 99% allows."""
    service.checks(240)
    service.checks(8, errors=100)
    service.checks(472)
    return service


def test_with_no_data_it_is_open_and_says_so(service):
    gate = service.gate()
    assert (gate["open"], gate["reasons"], gate["reopens"]) == (True, [], None)
    assert "Coverage: there are no observations." in gate["warnings"]


def test_it_is_closed_while_a_budget_is_spent(spent):
    gate = spent.gate()
    assert not gate["open"]
    assert gate["reasons"] == [
        "Availability: the budget is spent. In 30 days, 800 of 72,000 queries failed in the "
        "schedule “live”, and the target allows 720."
    ]
    # The first check of the outage was at 01:00 on 12 March, and leaves the window 30 days later.
    assert gate["detail"].endswith("If all stays well, it reopens by 2026-04-11 02:00 UTC.")


@pytest.mark.parametrize("before", [20, 300, 720])
def test_it_reopens_within_two_hours_before_the_time_it_named(service, before):
    service.checks(before)
    service.checks(9, errors=100)
    service.checks(3, errors=7)
    named = datetime.fromisoformat(service.gate()["reopens"])
    service.checks((named - service.now) // HOUR - 3)
    assert not service.gate()["open"]
    service.checks(3)
    assert service.gate()["open"]


def test_one_failed_check_on_the_first_day_closes_it_until_there_are_over_a_hundred(service):
    service.checks(5)
    service.checks(errors=100)
    service.checks(94)
    assert not service.gate()["open"]
    service.checks()
    assert service.gate()["open"]


def test_an_override_needs_a_reason_expires_and_is_on_the_trail(spent):
    for asked in ({}, {"reason": "  "}, {"reason": "Fix", "lasts": "8d"}):
        assert spent.call("POST", OVERRIDE, **asked).status_code == 400
    assert spent.call("POST", OVERRIDE, reason="Ship the fix").status_code == 201
    spent.checks(3)
    gate = spent.gate()
    assert (gate["open"], gate["override"]["reason"]) == (True, "Ship the fix")
    assert gate["reasons"]
    spent.checks(1)
    assert (spent.gate()["open"], spent.gate()["override"]) == (False, None)
    until, kinds = "2026-04-01 04:00 UTC", ["availability"]
    assert spent.trail("gate overridden") == [
        ("trial-owner", {"reason": "Ship the fix", "until": until, "budgets_spent": kinds})
    ]


def test_an_override_can_be_ended(spent):
    spent.call("POST", OVERRIDE, reason="Ship the fix", lasts="2d")
    assert [spent.call("DELETE", OVERRIDE).status_code for _ in range(2)] == [204, 204]
    assert not spent.gate()["open"]
    assert spent.trail("override ended") == [("trial-owner", {"reason": "Ship the fix"})]


@pytest.mark.parametrize("change", [{"enabled": False}, {"target": 0.98}, {"window": "7d"}])
def test_opening_it_by_changing_the_objective_is_on_the_trail(spent, change):
    spent.set(availability=change)
    assert spent.gate()["open"]
    assert spent.trail("objective changed")[0][1].keys() == {"objective", *change}


def test_it_tells_of_a_burning_budget_and_of_silence(service):
    service.checks(200)
    service.checks(4, bad=45)
    assert "Coverage: the burn rate is 6.0." in service.gate()["warnings"]
    service.wait(DAY)
    silent = "Coverage: the schedule “live” has had no observations for 6 hours."
    assert (service.gate()["open"], silent in service.gate()["warnings"]) == (True, True)


def test_a_stale_golden_set_is_told_and_closes_nothing(db):
    scene = watched()
    scene.check(START - HOUR, jobs=False)
    scene.check(START, stale=8, jobs=False)
    gate = Service(scene.campaign).gate()
    assert gate["open"]
    assert gate["warnings"][-1].startswith("The golden set is stale")


def test_the_client_raises_while_it_is_closed(spent, monkeypatch):
    def through_django(transport, request):
        answer = spent.campaign.owner.client.get(request.url.path)
        return httpx.Response(answer.status_code, json=answer.json())

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", through_django)
    project = qrelsmith.Client("http://testserver", spent.campaign.owner.token).project("trial")
    with clock.held_at(spent.now), pytest.raises(Refused, match="The gate is closed") as closed:
        project.check_gate()
    assert closed.value.details == spent.call("GET", GATE).json()
    spent.call("POST", OVERRIDE, reason="Ship the fix")
    with clock.held_at(spent.now):
        assert project.check_gate()["open"]


def test_checks_asked_for_by_hand_do_not_bring_the_reopening_forward(service):
    service.checks(1)
    service.checks(3, errors=10)
    Check.objects.update(at=service.now)
    # 30 failures need over 3,000 queries. There are 400, and 100 come each hour.
    hours = (datetime.fromisoformat(service.gate()["reopens"]) - service.now) / HOUR
    assert 27 <= hours <= 29
