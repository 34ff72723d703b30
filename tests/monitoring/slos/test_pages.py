import pytest

from monitoring import clock
from tests.monitoring.slos.scenes import SETTINGS

PAGE = "/projects/trial/monitoring/slos/"


@pytest.fixture
def browser(service):
    return service.campaign.owner.browser()


def test_an_empty_page_says_what_each_objective_needs(browser):
    text = browser.get(PAGE).text
    assert "Over 30 days, 70% of ratings must be thumbs up." in text
    assert text.count("Nothing to count yet.") == 4
    assert "Hold the gate open" not in text


def test_the_gate_is_overridden_and_closed_again_from_the_page(service, browser):
    service.checks(10, name="<b>live</b>", bad=20)
    with clock.held_at(service.now):
        closed = browser.get(PAGE).text
        refused = browser.post(PAGE, {"action": "override", "reason": "", "lasts": "4h"}).text
        asked = {"action": "override", "reason": "<b>Fix</b>", "lasts": "4h"}
        held = browser.post(PAGE, asked, follow=True).text
        ended = browser.post(PAGE, {"action": "end"}, follow=True).text
    assert "200 of 1,000 topic checks were under their floor since 2 Mar" in closed
    assert "may not be blank" in refused
    assert "&lt;b&gt;Fix" in held
    assert "<b>" not in held
    assert [">Closed<" in each for each in (closed, refused, held, ended)] == [1, 1, 0, 1]


def test_each_form_changes_its_own_objective(service, browser):
    def send(**fields):
        return browser.post(f"{PAGE}settings/", fields, follow=True).text

    service.set(topk_coverage={"min_recall": 0.5})
    send(action="topk_coverage", enabled="true", target="0.999", k="5", min_recall="")
    text = send(action="latency", window="7d", target_p95="250ms")
    assert (
        "99.9% of the golden topics checked must keep 90% of the baseline&#x27;s Recall@5" in text
    )
    assert "Switched off: latency." in text
    assert "must not be under" in send(action="error_budget", critical_burn_rate="1.5")
    assert "its unit" in send(action="latency", enabled="true", target_p95="300")
    assert service.campaign.get(SETTINGS)["latency"]["target_p95"] == "250ms"
