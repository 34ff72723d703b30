import re

import pytest

from monitoring.alerts.patterns import Pattern
from projects.models import AuditEvent
from tests.monitoring.alerts.conftest import heard_by

PATH = "runbooks/recall_only/"


def shown(watched, path=PATH):
    page = watched.campaign.owner.browser().get(watched.pages + path).text
    return re.search(r'(?s)<div class="card runbook">(.*?)</div>', page)[1]


def test_each_pattern_has_a_text_whose_links_lead_to_pages(watched):
    links = set()
    for runbook in watched.get("runbooks/")["results"]:
        found = re.findall(r'href="([^"]*)"', shown(watched, f"runbooks/{runbook['pattern']}/"))
        assert len(found) == runbook["text"].count("(page:") > 0
        links.update(found)
        watched.send("PATCH", PATH, text=runbook["text"])  # An unknown page would be refused.

    browser = watched.campaign.owner.browser()
    assert watched.get("runbooks/")["count"] == len(Pattern)
    assert {browser.get(link).status_code for link in links} == {200}


def test_a_text_is_sanitised_and_can_be_reset(watched):
    default = watched.get(PATH)["text"]
    text = "**Call** [SLOs](page:slos) <script>x</script> [y](javascript:x) <b onclick=x>z</b>"
    assert watched.send("PATCH", PATH, text=text)["edited"]

    html = shown(watched)
    assert '<strong>Call</strong> <a href="/projects/trial/monitoring/slos/">SLOs</a>' in html
    assert not re.search('<script|onclick|href="javascript', html)
    reset = watched.send("PATCH", PATH, text="")
    assert (reset["text"], reset["edited"]) == (default, False)


def test_a_stale_editor_overwrites_nothing(watched):
    revision = watched.get(PATH)["revision"]
    watched.send("PATCH", PATH, text="Theirs", revision=revision)

    clash = watched.send("PATCH", PATH, 409, text="Mine", revision=revision)
    assert clash["present"] == {"text": "Theirs"}
    merged = watched.send("PATCH", PATH, first_step="queue_holes", revision=revision)
    assert (merged["text"], merged["first_step"]) == ("Theirs", "queue_holes")


@pytest.mark.parametrize(
    ("sent", "why"),
    [
        ({"text": "[x](page:slo)"}, "page:slo is no page"),
        ({"text": "<div>" * 300}, "nested too deeply"),
        ({"first_step": "webhook", "channel": "slack"}, "signed webhooks"),
        ({"channel": "slack"}, "has a channel"),
    ],
)
def test_what_could_not_work_is_refused(watched, receiver, sent, why):
    watched.channel(receiver, "slack")
    assert why in watched.send("PATCH", PATH, 400, **sent)["detail"]


def test_a_webhook_is_called_once_as_a_first_step_and_not_in_a_drill(watched, receiver):
    channel = watched.channel(receiver, name="rollback", least_severity="none")
    watched.send("PATCH", PATH, first_step="webhook", channel="rollback")
    drill = watched.finds(key="drill", drill=True)
    watched.finds(pattern="coverage")
    assert receiver.requests == []

    for severity in ("warning", "critical", "critical"):
        alert = watched.finds(severity)
    watched.recovers()
    assert heard_by(receiver) == ["first_step"]
    assert "rollback" in alert.timeline.get(kind="first_step").text
    assert "Skipped in a drill" in drill.timeline.get(kind="first_step").text

    path = f"channels/{channel['id']}/"
    assert "step of 1 runbook" in str(watched.send("DELETE", f"{path}?preview=true"))
    watched.send("DELETE", path, 204)
    assert watched.get(PATH)["first_step"] == "none"


def test_holes_are_asked_for_once_and_only_where_a_runbook_says_so(watched):
    asked = AuditEvent.objects.filter(action="live holes asked for")
    watched.finds(pattern="judged_share")
    watched.recovers()
    watched.send("PATCH", "runbooks/judged_share/", first_step="queue_holes")
    watched.finds(pattern="judged_share", key="drill", drill=True)
    assert asked.count() == 0

    watched.finds(pattern="judged_share")
    watched.waits(minutes=5)
    assert asked.count() == 1
