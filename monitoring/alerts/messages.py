"""What is said of an alert, for each kind of channel. No example is: they may be users' queries."""

import html
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from django.urls import get_script_prefix, reverse

from monitoring import clock
from monitoring.alerts.patterns import Pattern
from monitoring.models.alerts import Delivery, Happening
from projects.mail.sending import one_line
from projects.models import Project

# Chat services find mentions and addresses even in escaped text. A space of no width breaks them.
_STARTS_MARKUP = re.compile(r"[@\]`]|[#~](?=\w)|:(?=[^\s\d])|\.(?=[^\W\d])")


@dataclass(frozen=True)
class Message:
    id: UUID
    type: str
    at: datetime
    data: dict[str, Any]
    headline: str
    lines: list[str]
    links: dict[str, str]

    def for_webhook(self) -> dict[str, Any]:
        return {"type": self.type, "timestamp": self.at.isoformat(), "data": self.data}

    def for_slack(self) -> dict[str, Any]:
        links = " · ".join(f"<{url}|{label}>" for label, url in self.links.items())
        lines = [f"*{_inert(self.headline)}*", *map(_inert, self.lines), links]
        return {"text": "\n".join(filter(None, lines)), "unfurl_links": False}

    def for_mail(self) -> str:
        links = [f"{label}: {url}" for label, url in self.links.items()]
        return "\n\n".join([*map(one_line, self.lines), *links]) + "\n"


def message_of(delivery: Delivery, project: Project) -> Message:
    alert, runbook = delivery.alert, Pattern(delivery.pattern).label
    url = _link("monitoring-alert", project, alert.public_id)
    runbook_url = _link("monitoring-runbook", project, delivery.pattern)
    state = "resolved" if delivery.event == Happening.RESOLVED else delivery.severity
    return Message(
        delivery.public_id,
        f"alert.{delivery.event}",
        delivery.created,
        {
            "project": project.slug,
            "id": str(alert.public_id),
            "key": alert.key,
            "drill": alert.drill,
            "severity": delivery.severity,
            "title": delivery.title,
            "summary": delivery.summary,
            "url": url,
            "runbook": {"pattern": delivery.pattern, "title": runbook, "url": runbook_url},
        },
        f"{'[Drill] ' * alert.drill}{state.capitalize()} in {project.name}: {delivery.title}",
        [delivery.summary, f"Runbook: {runbook}", f"As of {delivery.created:%d %b %Y, %H:%M} UTC"],
        {"Open the alert": url, "Open the runbook": runbook_url} if url and runbook_url else {},
    )


def trial_message(project: Project) -> Message:
    url = _link("monitoring-alerts", project)
    return Message(
        uuid4(),
        "channel.test",
        clock.now(),
        {"project": project.slug, "url": url},
        f"[Test] Alerts of {project.name} will arrive here",
        ["Someone asked for this test. Nothing is wrong."],
        {"Open the alerts": url} if url else {},
    )


def _link(page: str, project: Project, *arguments: object) -> str | None:
    if not (public := settings.PUBLIC_ADDRESS):
        return None
    # A job's thread does not know the prefix, and a request's does.
    path = reverse(page, args=[project.slug, *arguments]).removeprefix(get_script_prefix())
    return f"{public.origin}{public.prefix}/{path}"


def _inert(text: str) -> str:
    return html.escape(_STARTS_MARKUP.sub("\\g<0>\u200b", one_line(text)), quote=False)
