import pytest

from monitoring import clock
from monitoring.models.alerts import Alert
from monitoring.models.drift import DriftReport, DriftSettings
from monitoring.models.log import LoggedQuery
from tests.campaign import run_jobs
from tests.monitoring.drift.traffic import Service, day

DRIFT = "monitoring/drift/"
PAGE = f"/projects/trial/{DRIFT}"


def drill(service, **asked):
    with clock.held_at(day(14)):
        return service.campaign.job(f"{DRIFT}drills/", **{"seed": 1, **asked})


@pytest.mark.parametrize(
    ("kind", "feature"),
    [
        ("longer", "query length"),
        ("entities", "entity count"),
        ("language", "language"),
        ("new_topic", "embeddings"),
    ],
)
def test_a_drill_alerts_resolves_by_itself_and_changes_nothing_real(service, kind, feature):
    logged = list(LoggedQuery.objects.values_list("query", "embedding"))
    result = drill(service, kind=kind, share=0.7, segment="device=phone")["result"]

    alert = Alert.objects.get()
    assert (result["alerted"], alert.drill, alert.summary[:5]) == (True, True, "Drill")
    assert f"{feature} (overall, in device=phone)" in alert.summary
    assert service.campaign.get(f"{DRIFT}reports/{result['report']}/")["drill"]
    assert service.campaign.get(DRIFT)["results"] == []
    assert list(LoggedQuery.objects.values_list("query", "embedding")) == logged

    service.set(covariate={"enabled": False}, representation={"enabled": False})
    service.tick(14 + 10 / 1440)
    assert service.alerts() == [("drill", "open")]
    service.tick(14 + 15 / 1440)
    assert service.alerts() == [("drill", "resolved")]


def test_a_drill_raises_only_what_real_drift_would(service):
    assert drill(service, share=0)["result"]["state"] == "steady"
    assert "no segment 'tablet'. It has device=desktop" in drill(service, segment="tablet")["error"]
    service.set(covariate={"alert_on_drift": False})
    assert "alerts on covariate drift are off" in drill(service)["result"]["summary"]
    assert service.alerts() == []


def test_settings_are_read_without_a_row_and_change_one_by_one(campaign):
    service, before = Service(campaign), campaign.get(f"{DRIFT}settings/")
    assert before["concept"]["retrain_interval"] == "14d"
    assert service.set(**before) == before
    assert not DriftSettings.objects.exists()

    after = service.set(covariate={"window": "6 hours", "features": ["language"]})
    assert after == before | {
        "covariate": before["covariate"] | {"window": "6h", "features": ["language"]}
    }
    event = service.owner.project.audit_events.get(action="drift settings changed")
    assert event.detail["window"] == {"from": "1d", "to": "6h"}


@pytest.mark.parametrize(
    "asked",
    [
        {"covariate": {"threshold": 5}},
        {"covariate": {"features": [["language"]]}},
        {"concept": {"retrain_interval": 14}},
        {"covariate": {"enabled": False}, "representation": {"local_model": "unknown"}},
    ],
)
def test_bad_settings_change_nothing(campaign, asked):
    refused = campaign.owner.send("PATCH", f"{campaign.path}{DRIFT}settings/", **asked)

    assert refused.status_code in (400, 409)
    assert not DriftSettings.objects.exists()


def test_a_researcher_looks_and_checks_but_only_an_owner_sets_up(campaign):
    researcher, path = campaign.add("rita", "researcher"), campaign.path + DRIFT

    assert campaign.add("abe", "assessor").get(path).status_code == 403
    assert researcher.get(path).status_code == 200
    assert researcher.post(f"{path}check/").status_code == 202
    for method, route in [("POST", "drills/"), ("POST", "accept/"), ("PATCH", "settings/")]:
        assert researcher.send(method, path + route).status_code == 403
    accept = {"action": "accept", "kind": "covariate", "confirmed": "yes"}
    assert researcher.browser().post(PAGE, accept).status_code == 403


def test_empty_pages_say_what_to_do_and_a_form_saves_what_is_unticked(campaign):
    browser = campaign.owner.browser()
    assert "Checks begin once" in browser.get(PAGE).text
    assert "No reports yet" in browser.get(f"{PAGE}reports/").text
    assert 'value="30d"' in browser.get(f"{PAGE}settings/").text

    Service(campaign).set(covariate={"features": ["language"]})
    form = {"action": "covariate", "enabled": "true", "features": "", "window": "2d"}
    assert browser.post(f"{PAGE}settings/", form).status_code == 302
    saved = campaign.get(f"{DRIFT}settings/")["covariate"]
    assert [saved[name] for name in ("enabled", "alert_on_drift", "features", "window")] == [
        True,
        False,
        [],
        "2d",
    ]

    browser.post(f"{PAGE}drills/", {"kind": "longer", "share": "0.5"})
    run_jobs()
    assert "Each period needs 100 queries" in browser.get(f"{PAGE}drills/").text


def test_pages_show_what_moved_as_text_and_let_an_owner_accept_it(service):
    browser = service.campaign.owner.browser()
    service.log(
        14, 15, drifted=0.6, change=lambda e: e | {"query": e["query"].replace("please", "<b>")}
    )
    with clock.held_at(day(15)):
        browser.post(PAGE, {"action": "check"})
        run_jobs()

    report = DriftReport.objects.get(kind="covariate")
    for address in (PAGE, f"{PAGE}reports/{report.public_id}/"):
        text = browser.get(address).text
        assert "&lt;b&gt; find the quarterly" in text
        assert "<b>" not in text
        assert 'aria-label="query_length. above ' in text
    assert service.campaign.get(f"{DRIFT}reports/", state="drift")["count"] == 2

    accept = {"action": "accept", "kind": "covariate"}
    assert "Accept this as the new normal?" in browser.post(PAGE, accept).text
    browser.post(PAGE, accept | {"confirmed": "yes"})
    assert service.alerts() == [("covariate", "resolved"), ("representation", "open")]
    assert "Accepted as normal" in browser.get(f"{PAGE}reports/?kind=covariate").text
