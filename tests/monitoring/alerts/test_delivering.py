import json
import threading

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from monitoring.alerts import signing
from monitoring.models.alerts import Channel, Delivery
from projects.models import AuditEvent
from projects.models.hosts import AllowedHost
from qrelsmith_site.public_address import read_address
from tests.monitoring.alerts.conftest import heard_by
from tests.projects.sign_in.conftest import use_mail
from tests.projects.sign_in.services import mail_server


def verified(request, secret):
    return Webhook(secret).verify(json.dumps(request.json), dict(request.headers))


def states(watched, alert):
    return [(each["state"], each["tries"]) for each in watched.whole(alert)["deliveries"]]


def test_the_signature_is_that_of_the_published_vector():
    secret, id = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek"
    headers = signing.signed_headers(secret, id, 1614265330, '{"test": 2432232314}')
    assert headers["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_the_reference_library_accepts_a_webhook_that_links_its_runbook(
    watched, receiver, settings
):
    secret = watched.channel(receiver)["secret"]
    settings.PUBLIC_ADDRESS = read_address("http://testserver/qrels")
    alert = watched.finds(title="Très mal", examples=["a private query"])

    pages = "http://testserver/qrels/projects/trial/monitoring"
    assert verified(receiver.requests[0], secret) == {
        "type": "alert.opened",
        "timestamp": "2026-03-02T03:00:00+00:00",
        "data": {
            "project": "trial",
            "id": str(alert.public_id),
            "key": "coverage",
            "drill": False,
            "severity": "warning",
            "title": "Très mal",
            "summary": "It is a warning.",
            "url": f"{pages}/alerts/{alert.public_id}/",
            "runbook": {
                "pattern": "recall_only",
                "title": "Recall down, MRR steady",
                "url": f"{pages}/runbooks/recall_only/",
            },
        },
    }


def test_a_secret_is_shown_once_and_changes_only_with_the_address(watched, receiver):
    made = watched.channel(receiver)
    path = f"channels/{made['id']}/"
    assert watched.send("PATCH", path, name="ops", url="")["secret"] is None
    new = watched.send("PATCH", path, url=receiver.url)["secret"]

    assert watched.send("POST", f"{path}test/") == {"sent": True, "error": ""}
    assert verified(receiver.requests[0], new)["type"] == "channel.test"
    with pytest.raises(WebhookVerificationError):
        verified(receiver.requests[0], made["secret"])
    held = str([watched.get(path), [*Channel.objects.values()], [*AuditEvent.objects.values()]])
    assert receiver.origin in held
    assert not any(each in held for each in (new, made["secret"], "s3cr3t", "/search"))


def test_in_chat_a_name_neither_mentions_nor_links(watched, receiver):
    watched.channel(receiver, "slack")
    hostile = "<!channel> @here [x](http://a.example) www.b.example\n#general & 0.25"
    watched.finds(title=hostile, summary=hostile, examples=["a private query"], drill=True)

    text = receiver.requests[0].json["text"]
    for live in ("<", "@here", "](", "://", ".example", "#general", "private"):
        assert live not in text
    headline, _, runbook, _ = text.replace("\u200b", "").split("\n")
    assert headline.startswith("*[Drill] Warning in Trial: &lt;!channel&gt; @here [x]")
    assert "&amp; 0.25" in text
    assert runbook == "Runbook: Recall down, MRR steady"


def test_messages_wait_in_order_and_keep_their_id(watched, receiver):
    watched.channel(receiver)
    receiver.answer = (503, b"no such page as /hooks/s3cr3t-path")
    alert = watched.finds()
    tries = []
    for _ in range(10):
        watched.waits(minutes=5)
        tries.append(len(receiver.requests))
    assert tries == [2, 2, 3, 3, 3, 3, 3, 3, 4, 4]
    [channel] = watched.get("channels/")["results"]
    assert (channel["waiting"], channel["error"]) == (1, "The host answered 503.")

    receiver.answer = b"ok"
    watched.finds("critical")
    assert heard_by(receiver) == ["opened"] * 5 + ["escalated"]
    assert len({(r.headers["webhook-id"], str(r.json)) for r in receiver.requests[:5]}) == 1
    assert states(watched, alert) == [("sent", 5), ("sent", 1)]


def test_a_message_is_given_up_after_a_day(watched, receiver):
    watched.channel(receiver)
    receiver.answer = (500, b"")
    alert = watched.finds()
    for _ in range(3):
        watched.waits(hours=12)
    assert states(watched, alert) == [("failed", 3)]


def test_a_message_that_is_refused_does_not_block_the_next(watched, receiver):
    watched.channel(receiver)
    receiver.in_turn((400, b""), b"ok")
    alert = watched.finds()
    watched.recovers()
    assert states(watched, alert) == [("failed", 1), ("sent", 1)]


def test_a_receiver_that_is_gone_is_left_alone(watched, receiver):
    watched.channel(receiver)
    receiver.answer = (410, b"")
    watched.finds()
    watched.recovers()
    watched.finds()
    assert len(receiver.requests) == 1
    [channel] = watched.get("channels/")["results"]
    assert (channel["least_severity"], channel["error"]) == ("none", "The host answered 410.")

    receiver.answer = b"ok"
    watched.send("POST", f"channels/{channel['id']}/test/")
    assert watched.get(f"channels/{channel['id']}/")["error"] == ""


def test_a_silent_channel_does_not_hold_up_another(watched, receiver, other, monkeypatch):
    monkeypatch.setattr("monitoring.alerts.sending.TIMEOUT_SECONDS", 1.5)
    both = threading.Barrier(2, timeout=1.5)  # It breaks unless the two calls overlap.
    receiver.answer = lambda request: [both.wait(), receiver.closing.wait()]
    other.answer = lambda request: [both.wait()]
    watched.channel(receiver)
    watched.channel(other, name="sound")

    errors = [each["error"] for each in watched.whole(watched.finds())["deliveries"]]
    assert errors == ["There was no reply within 1.5 s.", ""]


def test_only_allowed_hosts_are_called_and_no_redirect_is_followed(watched, receiver, other):
    test = f"channels/{watched.channel(receiver)['id']}/test/"
    receiver.answer = (307, b"", {"Location": other.url})
    assert "Redirects are not followed" in watched.send("POST", test)["error"]

    AllowedHost.objects.all().delete()
    assert "not an allowed host" in watched.whole(watched.finds())["deliveries"][0]["error"]
    watched.send("POST", "channels/", 409, kind="slack", name="chat", url=other.url)
    assert (len(receiver.requests), other.requests) == (1, [])


def test_entering_a_lost_address_again_sends_what_waited(watched, receiver):
    path = f"channels/{watched.channel(receiver)['id']}/"
    Channel.objects.update(sealed="")
    alert = watched.finds()
    assert "Enter it again" in watched.get(path)["error"]

    watched.send("PATCH", path, url=receiver.url)
    assert states(watched, alert) == [("sent", 2)]


def test_mail_goes_only_to_a_member_who_may_see_the_alert(watched, settings):
    rita, abe = watched.campaign.add("rita", "researcher"), watched.campaign.add("abe", "assessor")
    for person in (rita, abe):
        person.user.email = f"{person.name}@example.org"
        person.user.save()

    def add(recipient, status=409):
        return watched.send("POST", "channels/", status, kind="mail", name="m", recipient=recipient)

    assert "sends no mail" in add("rita")["detail"]
    with mail_server() as mailbox:
        use_mail(settings, f"smtp://127.0.0.1:{mailbox.port}")
        assert add("abe") == add("nobody") == add("someone@example.org")
        assert "confirmed no address" in add("")["detail"]
        assert "example.org" not in str(add("rita", 201))
        watched.finds("critical", title="Down\nBcc: x@example.org", examples=["a private query"])
        rita.user.memberships.all().delete()
        watched.recovers()

    [mail] = mailbox.letters
    assert (mail["To"], mail["Bcc"]) == ("rita@example.org", None)
    assert mail["Subject"] == "Critical in Trial: Down Bcc: x@example.org"
    assert "https://qrels.example.org/projects/trial/monitoring/runbooks/" in mail.get_content()
    assert "private" not in mail.get_content()
    assert "must be a member" in Delivery.objects.get(event="resolved").error
