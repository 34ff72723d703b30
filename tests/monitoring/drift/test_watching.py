import json

import numpy as np
import pytest

from monitoring import clock, embedding
from monitoring.drift import forgetting
from monitoring.models.alerts import Alert
from monitoring.models.drift import CachedEmbedding, DriftReport, OnlineDetector
from monitoring.models.log import LoggedQuery
from monitoring.models.watch import Watch
from projects.errors import Conflict
from projects.models import Job
from tests.monitoring.drift.traffic import OFTEN_SAID, Service, day

OFF = {"enabled": False}
DRIFT = "monitoring/drift/"


def test_a_weekend_and_a_heavy_user_raise_no_alert(service):
    service.log(14, 18)
    for number in (18, 19, 20):
        service.live(number, number + 1, heavy=400 * (number == 18))

    states = DriftReport.objects.exclude(kind="concept").values_list("state", flat=True)
    assert list(states) == ["steady"] * 6
    assert service.alerts() == []
    assert [each["since"][:10] for each in service.latest()["reference"]] == [
        "2026-01-18",
        "2026-01-11",
    ]


def test_drift_in_a_segment_raises_one_alert_for_each_kind_that_shows_what_moved(service):
    service.live(14, 15, drifted=0.6, only="phone")

    assert service.alerts() == [("covariate", "open"), ("representation", "open")]
    for kind in ("covariate", "representation"):
        found = {each["segment"]: each for each in service.latest(kind)["comparisons"]}
        assert (found["device=phone"]["drift"], found["device=desktop"]["drift"]) == (True, False)
        assert any(OFTEN_SAID in text for text in found["device=phone"]["examples"])
        assert "1 segment with under 100 rows" in service.latest(kind)["notes"][0]
        assert "plan=rare" in service.latest(kind)["notes"][0]
    alert = Alert.objects.get(key="drift:covariate")
    assert "query length (overall, in device=phone)" in alert.summary
    assert any(line.startswith("query_length in device=phone: above ") for line in alert.examples)
    assert (OFTEN_SAID in " ".join(alert.examples), alert.quotes_since) == (True, day(14))
    assert OFTEN_SAID not in alert.summary

    tests = [test for each in service.latest()["comparisons"] for test in each["tests"]]
    best = min(tests, key=lambda test: test["p"])
    assert len(tests) == 3 * 4  # Overall and two segments, by three features and the log's one.
    assert best["p_adjusted"] == pytest.approx(12 * best["p"], abs=0)


def test_a_lasting_drift_never_becomes_the_reference_and_its_repair_is_no_drift(service):
    service.set(representation=OFF, covariate={"reference_window": "7d"})
    for number in (14, 21, 28):
        service.live(number, number + 1, drifted=0.5)
        assert service.alerts() == [("covariate", "open")]
    service.tick(31)  # Nothing was logged, which repairs nothing.
    assert service.alerts() == [("covariate", "open")]

    for number in (35, 42):
        service.live(number, number + 1)
        assert service.alerts() == [("covariate", "resolved")]


def test_an_accepted_drift_is_the_new_reference(service):
    service.set(representation=OFF)
    owner, path = service.campaign.owner, f"{service.campaign.path}{DRIFT}accept/"
    assert owner.post(path, kind="covariate").status_code == 409
    service.live(14, 15, drifted=0.5)

    assert "before 20 Jan 2026" in service.campaign.preview(f"{DRIFT}accept/", kind="covariate")
    assert service.alerts() == [("covariate", "open")]
    assert owner.post(path, kind="covariate").status_code == 204
    assert service.alerts() == [("covariate", "resolved")]
    assert service.owner.project.audit_events.filter(action="drift accepted as normal").exists()

    service.log(15, 16, drifted=0.5)
    service.live(22, 23, drifted=0.5)
    assert [each["since"][:10] for each in service.latest()["reference"]] == ["2026-01-20"]
    assert service.alerts() == [("covariate", "resolved")]
    service.live(29, 30)  # The old normal is now a change.
    assert service.alerts() == [("covariate", "resolved"), ("covariate", "open")]


def test_too_little_data_says_what_is_needed_and_leaves_one_report(campaign):
    service = Service(campaign, daily=40)
    service.log(0, 1, change=lambda event: event | {"user": event["id"]})
    service.live(1, 2, change=lambda event: event | {"user": "one"})
    service.tick(2.05)

    assert service.latest()["state"] == "too_little_data"
    assert (
        "needs 100 queries from different users. The recent one has 1, and the reference 41"
        in service.latest()["summary"]
    )
    assert DriftReport.objects.count() == 3


def test_a_quiet_service_is_compared_week_by_week(campaign):
    service = Service(campaign, daily=30)
    service.set(representation=OFF)
    service.log(0, 15)
    service.live(15, 22, drifted=0.7)

    assert (service.latest()["state"], service.latest()["since"][:10]) == ("drift", "2026-01-20")


def test_in_its_first_week_a_log_shows_drift_but_does_not_alert(campaign):
    service = Service(campaign)
    service.set(representation=OFF)
    service.log(0, 1)
    service.live(1, 2, drifted=0.8)

    assert (service.latest()["state"], service.alerts()) == ("possible", [])
    assert "until there is a week" in service.latest()["summary"]


def test_a_weak_sign_is_shown_but_pages_nobody(service):
    """The adjusted p is below the threshold, and above its thirtieth."""
    service.set(representation=OFF, covariate={"features": ["query_length"]})
    service.live(14, 15, drifted=0.13)

    report = service.latest()
    least = min(test["p_adjusted"] for each in report["comparisons"] for test in each["tests"])
    assert 0.05 / 30 < least < 0.05
    assert (report["state"], service.alerts()) == ("possible", [])


def test_a_feature_that_the_service_begins_to_send_is_no_drift(service):
    service.live(14, 15, change=lambda event: event | {"features": {**event["features"], "age": 3}})

    assert service.latest()["state"] == "steady"
    assert "not tested: age" in service.latest()["notes"][0]


def test_bootstrap_allows_for_weeks_that_differ(campaign):
    service = Service(campaign, daily=500)
    service.set(representation=OFF, covariate={"online": False, "features": "on_phone"})
    for week, share in enumerate([0.1, 0.7, 0.2, 0.6, 0.65]):
        draw = np.random.default_rng(week).random
        service.log(
            7 * week,
            7 * week + 1,
            change=lambda e, s=share, d=draw: e | {"features": {"on_phone": d() < s}},
        )
    LoggedQuery.objects.filter(key="0-0").update(at=day(0))
    service.tick(29)
    assert service.latest()["state"] == "drift"

    service.set(covariate={"calibration": "bootstrap"})
    service.tick(29)
    assert service.latest()["state"] == "steady"


def test_the_online_detector_finds_drift_before_the_daily_check_and_it_is_told_once(service):
    service.set(representation=OFF, covariate={"online": True, "expected_run_time": "1d"})
    busy = {"daily": 2900}
    service.log(7.0001, 7.25, **busy)
    service.tick(14)
    assert OnlineDetector.objects.get().steps == 0

    service.live(14, 14.05, drifted=0.9, **busy)
    service.live(14.05, 14.1, drifted=0.9, **busy)
    service.live(14.1, 14.15, drifted=0.9, **busy)
    assert OnlineDetector.objects.get().steps == 3
    assert (service.latest()["online"], service.alerts()) == (True, [("covariate", "open")])

    service.live(14.15, 14.22, **busy)
    assert service.alerts() == [("covariate", "resolved")]
    service.live(14.22, 15)
    assert (service.latest()["state"], service.alerts()) == ("steady", [("covariate", "resolved")])


def test_an_online_alarm_that_is_only_the_night_is_dismissed(service):
    service.set(covariate=OFF, representation={"online": True, "expected_run_time": "2h"})
    service.log(7.0001, 7.25, daily=2900)
    service.tick(14)
    for step in range(6):
        service.live(14 + step / 25, 14 + (step + 1) / 25, daily=2900)

    assert OnlineDetector.objects.get().alarmed
    assert service.owner.project.drift_settings.get(kind="representation").confirmed
    assert (service.alerts(), DriftReport.objects.filter(online=True).count()) == ([], 0)


def test_a_quiet_tick_starts_no_check(service):
    service.tick(14)
    checked = Job.objects.get(kind="monitoring.check_drift").pk
    service.tick(14.01)

    assert Job.objects.get(kind="monitoring.check_drift").pk == checked


def test_a_simulated_history_stays_as_it_is(service):
    service.tick(14)
    Watch.objects.update(simulated=True)
    service.tick(500)

    assert service.latest()["state"] == "steady"


def test_examples_leave_with_the_log_and_old_reports_with_time(service):
    service.live(14, 15, drifted=0.5)
    assert OFTEN_SAID in json.dumps(service.latest())
    assert OFTEN_SAID not in str(list(DriftReport.objects.values()))

    LoggedQuery.objects.filter(query__contains=OFTEN_SAID).delete()
    assert OFTEN_SAID not in json.dumps(service.latest())

    service.tick(16 + 400)
    kept = DriftReport.objects.filter(at=day(15))
    assert sorted(kept.values_list("kind", "state")) == [
        ("covariate", "drift"),
        ("representation", "drift"),
    ]


def test_local_embeddings_are_cached_by_model_and_replace_those_supplied(service, monkeypatch):
    embedded = []

    def embed(model, texts):
        embedded.extend(texts)
        if model == "gone":
            raise Conflict("The model cannot be loaded.")
        return np.array([[len(text)] * len(model) for text in texts], np.float32)

    def check(model):
        embedded.clear()
        service.set(covariate=OFF, representation={"local_model": model})
        with clock.held_at(day(15)):
            service.campaign.do(f"{DRIFT}check/")
        return service.latest("representation")

    monkeypatch.setattr(embedding, "embed", embed)
    monkeypatch.setattr(embedding, "require_usable", lambda name: None)
    service.log(14, 15, change=lambda event: event | {"embedding": [9.0] * 8})

    assert check("one")["state"] == "steady"
    first = sorted(embedded)
    assert len(first) == len(set(first)) == CachedEmbedding.objects.count() > 100
    assert (check("one")["state"], embedded) == ("steady", [])
    assert (check("another")["state"], sorted(embedded)) == ("steady", first)
    assert check("gone")["summary"] == "The model cannot be loaded."

    with clock.held_at(day(15)):
        forgetting.forget_old(service.owner.project, log_begins=day(14))
    assert 0 < CachedEmbedding.objects.count() < 2 * len(first)
    forgetting.forget_queries(service.owner.project)
    assert not CachedEmbedding.objects.exists()


def test_features_that_the_log_lacks_are_named_and_never_pass_as_steady(service):
    service.set(covariate={"features": ["qurey_length"]})
    service.tick(14)

    assert service.latest()["state"] == "too_little_data"
    assert "not tested: qurey_length" in service.latest()["summary"]


@pytest.mark.parametrize(
    "features", [{}, {"on_phone": 1.5}, {"on_phone": "x", "query_length": "y"}]
)
def test_the_online_detector_goes_on_when_a_feature_goes_or_changes_type(service, features):
    service.set(representation=OFF, covariate={"online": True, "expected_run_time": "2h"})
    service.tick(14)
    service.live(14, 14.1, change=lambda event: event | {"features": features})

    assert OnlineDetector.objects.get().steps == 1


def test_odd_and_ever_new_names_of_features_fail_no_check(campaign):
    def named(event):
        odd = dict.fromkeys(["*", "^a.*$", "label", "part", "language"], 1e99)
        return event | {"features": odd | {f"saw {event['id']}": True}, "embedding": [0, 0]}

    service = Service(campaign)
    service.log(0, 1, change=named)
    service.live(1, 2, change=named)

    overall = service.latest()["comparisons"][0]
    assert {"*", "^a.*$", "label"} <= {test["feature"] for test in overall["tests"]}
    assert len(overall["tests"]) <= 2 * 100
    assert (service.latest()["state"], service.latest("representation")["state"]) == ("steady",) * 2
