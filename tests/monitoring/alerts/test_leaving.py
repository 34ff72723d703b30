"""What becomes of alerts when a project moves, and when a person is erased."""

import pytest

from monitoring.models.alerts import AlertEvent, Channel
from tests.campaign import body_of
from tests.workflows.moving.projects_to_move import administrator, moved


@pytest.fixture
def answered(watched, receiver):
    watched.rita = watched.campaign.add("rita", "researcher")
    watched.channel(receiver)
    watched.project.channels.create(name="mail", kind="mail", recipient=watched.rita.user)
    watched.send("PATCH", "runbooks/outage/", text="Ours", first_step="webhook", channel="webhook")
    path = f"alerts/{watched.finds().public_id}/acknowledge/"
    watched.send("POST", path, by=watched.rita, note="Up with the baby anyway")
    return watched


def test_a_project_moves_with_its_alerts_and_can_write_to_nobody(answered, receiver):
    runbook = answered.get("runbooks/outage/")
    _, answered.project = moved(answered.campaign)

    assert set(answered.project.channels.values_list("sealed", "recipient")) == {("", None)}
    assert answered.get("runbooks/outage/") == runbook
    alert = answered.whole(answered.finds("critical"))
    assert [each["by"] for each in alert["timeline"]] == [None, "rita", None]
    assert len(receiver.requests) == 1


def test_an_erasure_takes_a_persons_notes_and_mail(answered):
    assert b"Up with the baby" in body_of(answered.rita.get("me/export/"))
    assert administrator().post("users/rita/erase/", name="rita").status_code < 300

    assert list(AlertEvent.objects.values_list("note", flat=True)) == ["", ""]
    assert [channel.name for channel in Channel.objects.all()] == ["webhook"]
