from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction

from monitoring.alerts import history, raising
from monitoring.models.alerts import Alert
from tests.monitoring.alerts.conftest import START, heard_by


def test_people_hear_of_its_opening_its_first_turn_to_critical_and_its_end(
    watched, receiver, other
):
    watched.channel(receiver)
    watched.channel(other, name="pager", least_severity="critical")
    for severity in ("warning", "warning", "critical", "warning", "critical"):
        alert = watched.finds(severity)
    watched.recovers()
    watched.recovers()

    assert heard_by(receiver) == ["opened", "escalated", "resolved"]
    assert heard_by(other) == ["escalated", "resolved"]
    assert [each["kind"] for each in watched.whole(alert)["timeline"]] == heard_by(receiver)
    assert [(a["state"], a["severity"]) for a in watched.alerts()] == [("resolved", "critical")]


def test_nobody_hears_the_end_of_what_they_never_heard_of(watched, receiver, other):
    watched.channel(other, name="pager", least_severity="critical")
    watched.finds()
    watched.channel(receiver)
    watched.recovers()

    assert receiver.requests == other.requests == []


def test_the_database_keeps_to_one_unresolved_alert_for_a_key(watched):
    watched.finds()
    watched.recovers()
    watched.finds()
    watched.finds(key="latency")

    assert raising.keys_in_trouble(watched.project, "cov") == {"coverage"}
    assert [len(watched.alerts(resolved=each)) for each in ("true", "false")] == [1, 2]
    with pytest.raises(IntegrityError), transaction.atomic():
        Alert.objects.create(project=watched.project, key="coverage")


def test_an_alert_keeps_its_worst_finding_and_tells_the_latest(watched):
    watched.finds("critical", summary="At 6.", size=6, examples=["six"])
    watched.finds("critical", summary="At 40.", size=40, examples=["forty"])
    watched.finds("critical", summary="At 9.", size=9, examples=["nine"])
    watched.finds("warning", summary="At 3.", size=3)

    [alert] = watched.alerts()
    assert (alert["summary"], alert["examples"], alert["latest"]) == ("At 40.", ["forty"], "At 3.")


def test_a_pattern_sharpens_and_does_not_fade_with_its_signs(watched):
    found = ["coverage", "recall_only", "both_down", "both_with_drift"]
    kept = [watched.finds(pattern=each, title=each) for each in found + found[2::-1]]

    assert [alert.pattern for alert in kept] == found + ["both_with_drift"] * 3
    assert kept[-1].title == "both_with_drift"
    assert kept[-1].timeline.filter(kind="sharpened").count() == 3


def test_an_acknowledgement_is_on_the_timeline_and_lasts_until_it_turns_critical(watched):
    alert, rita = watched.finds(), watched.campaign.add("rita", "researcher")
    path = f"alerts/{alert.public_id}/acknowledge/"
    watched.send("POST", path, by=rita, note="Rolling back")
    again = watched.send("POST", path, by=rita)

    said = [(each["by"], each["note"]) for each in again["timeline"]]
    assert said == [(None, ""), ("rita", "Rolling back")]
    assert [watched.finds(each).state for each in ("warning", "critical")] == [
        "acknowledged",
        "open",
    ]
    watched.recovers()
    assert "resolved already" in watched.send("POST", path, 409)["detail"]


@pytest.mark.parametrize("then", ["a day passes", "it turns critical", "it ends and returns"])
def test_resolving_by_hand_hushes_a_cause_that_persists_until(watched, receiver, then):
    watched.channel(receiver)
    watched.send("POST", f"alerts/{watched.finds().public_id}/resolve/")
    watched.waits(hours=23)
    assert watched.finds() is None

    if then == "a day passes":
        watched.waits(hours=1)
    elif then == "it ends and returns":
        watched.recovers()
    for _ in range(2):
        watched.finds("critical" if then == "it turns critical" else "warning")

    assert heard_by(receiver) == ["opened", "resolved", "opened"]


def test_a_drill_neither_hides_nor_changes_a_real_alert(watched):
    watched.finds(drill=True)
    watched.finds()
    watched.finds("critical", drill=True)

    shown = [(each["drill"], each["state"], each["severity"]) for each in watched.alerts()]
    assert shown == [(False, "open", "warning"), (True, "resolved", "warning")]


def test_what_is_open_and_what_was_open_in_a_period(watched):
    watched.finds(key="over")
    watched.finds("critical", key="grave")
    watched.waits(hours=2)
    watched.recovers("over")
    watched.finds(key="mild")
    watched.finds("critical", key="drill", drill=True)

    def between(*hours):
        period = (START + timedelta(hours=each) for each in hours)
        return [alert.key for alert in history.incidents(watched.project, *period)]

    assert [each.key for each in history.open_alerts(watched.project)] == ["grave", "mild", "drill"]
    assert (between(0.5, 1), between(3, 4)) == (["over", "grave"], ["grave", "mild"])


def test_examples_go_with_the_queries_that_they_quote(watched):
    watched.finds(key="old", examples=["a"], quotes_since=START - timedelta(days=9))
    watched.finds(key="new", examples=["b"], quotes_since=START)
    watched.finds(key="topics", examples=["c"])

    history.forget_examples(watched.project, logged_before=START - timedelta(days=1))
    assert [each["examples"] for each in watched.alerts()] == [["c"], ["b"], []]
    history.forget_examples(watched.project)
    assert [each["examples"] for each in watched.alerts()] == [["c"], [], []]


def test_only_resolved_alerts_run_out(watched):
    watched.finds(key="lasting")
    watched.finds()
    watched.recovers()
    watched.waits(days=399)
    assert len(watched.alerts()) == 2

    told = watched.send("PATCH", "alerts/settings/?preview=true", retention_days=30)
    assert "deletes 1 resolved alert" in told["changes"][0]
    assert watched.get("alerts/settings/") == {"retention_days": 400}
    watched.send("PATCH", "alerts/settings/", retention_days=30)
    watched.waits(minutes=5)
    assert [each["key"] for each in watched.alerts()] == ["lasting"]
