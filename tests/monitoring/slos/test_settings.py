import pytest
import yaml

from monitoring.slos.objectives import coverage_rule
from tests.monitoring.slos.scenes import GATE, OVERRIDE, SETTINGS
from tests.shared_data import shared

DEFAULTS = {
    "availability": {"enabled": True, "window": "30d", "target": 0.99},
    "topk_coverage": {
        "enabled": True,
        "window": "30d",
        "target": 0.95,
        "metric": "recall_at_k",
        "k": 10,
        "baseline_share": 0.9,
        "min_recall": None,
    },
    "latency": {"enabled": True, "window": "7d", "target_p95": "1000ms"},
    "satisfaction": {"enabled": True, "window": "30d", "target": 0.7},
    "error_budget": {
        "burn_rate_alert": 2,
        "critical_burn_rate": 5,
        "short_window": "1h",
        "long_window": "6h",
    },
}


def test_the_defaults_need_no_row_and_sending_them_back_changes_nothing(service):
    assert service.campaign.get(SETTINGS) == DEFAULTS == service.set(**DEFAULTS)
    assert not service.project.objectives.exists()
    assert service.trail("objective changed") == []


def test_the_slo_section_of_a_configuration_file_is_taken_as_it_is(service):
    asked = yaml.safe_load(shared("cases/monitoring-config.yaml").read_text())["slo"]
    assert service.set(**asked) == {name: DEFAULTS[name] | asked.get(name, {}) for name in DEFAULTS}
    assert [service.standing(kind)["sentence"] for kind in ("topk_coverage", "latency")] == [
        "Over 30 days, 99% of the golden topics checked must keep 90% of the baseline's Recall@5.",
        "Over 7 days, 95% of queries must take at most 200 ms.",
    ]


def test_a_change_goes_on_the_audit_trail_and_leaves_the_rest(service):
    service.set(latency={"target_p95": "1.5 s"})
    assert service.set(latency={"window": "2 weeks"})["latency"]["target_p95"] == "1500ms"
    assert [detail for _, detail in service.trail("objective changed")] == [
        {"objective": "latency", "target_p95": {"from": "1000ms", "to": "1500ms"}},
        {"objective": "latency", "window": {"from": "7d", "to": "14d"}},
    ]


def test_the_floor_is_a_share_of_the_baseline_until_an_absolute_one_is_given(service):
    for asked, rule in [({}, (10, 0.9, None)), ({"k": 5, "min_recall": 0.4}, (5, 0.9, 0.4))]:
        service.set(topk_coverage=asked)
        k, floor = coverage_rule(service.project)
        assert (k, floor.baseline_share, floor.min_recall) == rule
    assert service.standing("topk_coverage")["sentence"].endswith("reach a Recall@5 of 0.4.")
    assert service.set(topk_coverage={"min_recall": None})["topk_coverage"]["min_recall"] is None


@pytest.mark.parametrize(
    ("section", "field", "value", "told"),
    [
        ("availability", "target", 99.9, "not a percentage"),
        ("availability", "target", 1, "from 0.01 to 0.99999"),
        ("availability", "target", "nan", "Give a share"),
        ("availability", "window", 30, "a whole number and a unit"),
        ("availability", "taget", 0.9, "Did you mean “target”?"),
        ("latency", "target", 0.9, "There is no field"),
        ("latency", "target_p95", 200, "its unit"),
        ("latency", "target_p95", "0.5ms", "whole milliseconds"),
        ("latency", "target_p95", "257ms", "Take 260ms"),
        ("topk_coverage", "metric", "ndcg", "not a valid choice"),
        ("error_budget", "burn_rate_alert", 6, "(5) must not be under the one that warns (6)"),
        ("error_budget", "short_window", "12h", "must not be shorter"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_changes(service, section, field, value, told):
    asked = {"satisfaction": {"target": 0.5}, section: {field: value}}
    refused = service.call("PATCH", SETTINGS, **asked)
    assert (refused.status_code, told in refused.json()["detail"]) == (400, True), refused.json()
    assert service.campaign.get(SETTINGS) == DEFAULTS


def test_a_researcher_asks_the_gate_and_only_an_owner_can_open_it(service):
    researcher = service.campaign.add("rae", "researcher")
    assessor = service.campaign.add("asa", "assessor")
    calls = [("GET", GATE), ("PATCH", SETTINGS), ("POST", OVERRIDE), ("DELETE", OVERRIDE)]
    assert [service.call(*call, researcher).status_code for call in calls] == [200, 403, 403, 403]
    assert service.call("GET", GATE, assessor).status_code == 403
