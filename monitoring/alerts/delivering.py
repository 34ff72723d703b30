"""Sending the messages that wait: each channel's in order, and all channels side by side."""

import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import timedelta

from django.db.models import F, QuerySet

from monitoring import clock
from monitoring.alerts.messages import Message, message_of
from monitoring.alerts.sending import Sender, Undelivered, sender_for
from monitoring.models.alerts import Channel, Delivery
from projects import audit
from projects.models import Project
from projects.topic_turns import beside_judging

WAITS = [timedelta(minutes=minutes) for minutes in (1, 10, 30, 60, 120)]
GIVEN_UP_AFTER = timedelta(days=1)
SECONDS_A_TURN = 5
"""No message is begun after this, since reviews share the lane. The rest go at the next tick."""
_MOST_A_TURN = 100
_GONE = 410
_ABOUT_THE_MESSAGE = (400, 413, 422)


def waiting_for(channel: Channel) -> QuerySet[Delivery]:
    return channel.deliveries.filter(state=Delivery.State.WAITING).order_by("pk")


def note_try(channel: Channel, failure: Undelivered | None) -> None:
    Channel.objects.filter(pk=channel.pk).update(tried=clock.now(), error=str(failure or ""))


def deliver(project: Project) -> None:
    # A new message is due at once, and takes along those that wait before it.
    due = {"deliveries__state": Delivery.State.WAITING, "deliveries__due__lte": clock.now()}
    if not (channels := list(project.channels.filter(**due).distinct())):
        return
    with ThreadPoolExecutor(len(channels)) as threads:
        turns = {}
        for channel in channels:
            queue = list(waiting_for(channel).select_related("alert")[:_MOST_A_TURN])
            messages = [message_of(delivery, project) for delivery in queue]
            turns[threads.submit(_send_in_order, sender_for(channel), messages)] = channel, queue
        for turn in as_completed(turns):
            channel, queue = turns[turn]
            with beside_judging():
                for delivery, failure in zip(queue, turn.result(), strict=False):
                    _record(channel, delivery, failure)


def _send_in_order(send: Sender, messages: list[Message]) -> list[Undelivered | None]:
    outcomes: list[Undelivered | None] = []
    until = time.monotonic() + SECONDS_A_TURN
    for message in messages:
        try:
            send(message)
            outcomes.append(None)
        except Undelivered as failure:
            outcomes.append(failure)
            if failure.status not in _ABOUT_THE_MESSAGE:
                break
        if time.monotonic() > until:
            break
    return outcomes


def _record(channel: Channel, delivery: Delivery, failure: Undelivered | None) -> None:
    now, waiting = clock.now(), waiting_for(channel)
    row = Delivery.objects.filter(pk=delivery.pk)
    row.update(tries=F("tries") + 1, tried=now, error=str(failure or ""))
    note_try(channel, failure)
    if failure is None:
        row.update(state=Delivery.State.SENT)
    elif failure.status in _ABOUT_THE_MESSAGE:
        row.update(state=Delivery.State.FAILED)
    elif failure.status == _GONE:
        waiting.update(state=Delivery.State.FAILED, error=f"{failure} The channel is switched off.")
        if Channel.objects.filter(pk=channel.pk).update(least_severity=Channel.Least.NONE):
            audit.record(channel.project, None, "channel switched off", name=channel.name)
    else:
        waiting.update(due=now + WAITS[min(delivery.tries, len(WAITS) - 1)], error=str(failure))
        waiting.filter(created__lte=now - GIVEN_UP_AFTER).update(state=Delivery.State.FAILED)
