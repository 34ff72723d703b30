"""Setting up where alerts go."""

from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.shortcuts import get_object_or_404

from monitoring import clock
from monitoring.alerts import outbox, sending, signing
from monitoring.alerts.delivering import note_try, waiting_for
from monitoring.alerts.messages import trial_message
from monitoring.models.alerts import Channel, Delivery, Runbook
from monitoring.watching import start_watching
from projects import audit, jobs
from projects.access import Member
from projects.consequences import Consequences
from projects.errors import Conflict, Refusal
from projects.models import Project, User
from projects.outgoing import credentials, hosts
from projects.topic_turns import beside_judging
from projects.web import limits
from qrelsmith.wording import count_of

MOST_CHANNELS = 20
_TESTS_A_MINUTE = 6


def channels_of(project: Project) -> QuerySet[Channel]:
    """With how many messages are `waiting`."""
    waiting = Count("deliveries", filter=Q(deliveries__state=Delivery.State.WAITING))
    return project.channels.select_related("recipient").annotate(waiting=waiting).order_by("name")


def find_channel(by: Member, id: UUID) -> Channel:
    return get_object_or_404(channels_of(by.project), public_id=id)


@beside_judging()
def add_channel(by: Member, *, kind: str, **given: str) -> tuple[Channel, str | None]:
    """Also returns a webhook's signing secret, which is never shown again."""
    if by.project.channels.count() >= MOST_CHANNELS:
        raise Conflict(f"A project can have {MOST_CHANNELS} channels. Remove one first.")
    if kind == Channel.Kind.MAIL:
        given["recipient"] = given.get("recipient") or by.user.username
    elif not given.get("url"):
        raise Refusal("Give the address to post to.", field="url")
    channel = Channel(project=by.project, kind=kind)
    secret = _set(channel, **given)
    start_watching(by.project)
    audit.record(by.project, by.user, "channel added", **_on_record(channel))
    return find_channel(by, channel.public_id), secret


@beside_judging()
def change_channel(by: Member, id: UUID, **given: str) -> tuple[Channel, str | None]:
    """A webhook gets a new secret with each address, so that no receiver knows another's."""
    channel = find_channel(by, id)
    before = (_on_record(channel), channel.sealed)
    secret = _set(channel, **given)
    if before != (_on_record(channel), channel.sealed):
        audit.record(by.project, by.user, "channel changed", **_on_record(channel))
        _try_again_now(channel)
    return channel, secret


def consequences_of_removing(channel: Channel) -> Consequences:
    waiting, runbooks = waiting_for(channel).count(), _calling(channel).count()
    return Consequences.of(
        [
            "It gets no more alerts, and the record of what it was sent is deleted.",
            waiting and f"It will never get {count_of(waiting, 'waiting message')}.",
            runbooks and f"It stops being the first step of {count_of(runbooks, 'runbook')}.",
        ],
        ["The alerts and their timelines stay."],
    )


@beside_judging()
def remove_channel(by: Member, id: UUID) -> None:
    channel = find_channel(by, id)
    _calling(channel).update(first_step=Runbook.Step.NONE)
    audit.record(by.project, by.user, "channel removed", **_on_record(channel))
    channel.delete()


def send_test(by: Member, id: UUID) -> str:
    """Why it did not arrive, or nothing."""
    channel = find_channel(by, id)
    limits.count(f"channel tests:{by.user.pk}", _TESTS_A_MINUTE, "test messages")
    try:
        sending.sender_for(channel)(trial_message(by.project))
    except sending.Undelivered as failure:
        note_try(channel, failure)
        return str(failure)
    with beside_judging():
        note_try(channel, None)
        _try_again_now(channel)
    return ""


def _set(
    channel: Channel,
    *,
    name: str = "",
    least_severity: str = "",
    url: str = "",
    recipient: str = "",
) -> str | None:
    is_mail, secret = channel.kind == Channel.Kind.MAIL, None
    if url if is_mail else recipient:
        wrong = "url" if is_mail else "recipient"
        raise Refusal(f"A channel of this kind has no {wrong}.", field=wrong)
    if channel.project.channels.filter(name=name).exclude(pk=channel.pk).exists():
        raise Conflict("Another channel has this name.", field="name")
    channel.name = name or channel.name
    channel.least_severity = least_severity or channel.least_severity
    if url:
        channel.origin = hosts.origin_of(url)
        hosts.require_allowed(channel.origin)
        secret = signing.new_secret() if channel.kind == Channel.Kind.WEBHOOK else None
        channel.sealed = credentials.seal([url, secret or ""])
    if recipient and recipient != _on_record(channel).get("username"):
        channel.recipient = User.objects.filter(username__iexact=recipient).first()
        if why := sending.why_no_mail(channel.project, channel.recipient):
            raise Conflict(why, field="recipient")
    channel.save()
    return secret


def _try_again_now(channel: Channel) -> None:
    if waiting_for(channel).update(due=clock.now()):
        jobs.announce(channel.project, outbox.ALERTS_CHANGED)


def _calling(channel: Channel) -> QuerySet[Runbook]:
    return channel.project.runbooks.filter(channel=channel)


def _on_record(channel: Channel) -> dict[str, str]:
    to = {"username": channel.recipient.username} if channel.recipient else {"host": channel.origin}
    return {"name": channel.name, "kind": channel.kind, "hears": channel.least_severity, **to}
