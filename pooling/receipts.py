"""The lasting record of each file that was sent as a run."""

import hashlib
from datetime import datetime
from typing import Any
from uuid import UUID

from django.core.files import File
from django.db.models import Q, QuerySet
from django.http import Http404, HttpResponse

from pooling.instants import spelled
from pooling.models import Run
from pooling.models.submissions import Outcome, Receipt
from pooling.submissions import Terms, terms_of
from projects.access import Member
from projects.models import Job, Team
from projects.topic_turns import beside_judging
from projects.web.downloads import text_download
from qrelsmith.wording import count_of


def open_receipt(
    by: Member,
    file: "File[Any]",
    *,
    received: datetime,
    terms: Terms,
    team: Team | None,
    new_team: str = "",
    replaces: Run | None = None,
) -> Receipt:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    with beside_judging():
        # Its team or its run may have gone, or been replaced, while a large file was read.
        return by.project.receipts.create(
            team=team and by.project.teams.filter(pk=team.pk).first(),
            team_then=team.name if team else new_team,
            submitted_by=by.user,
            received=received,
            deadline=terms.deadline_of(team.pk if team else None),
            zone=terms.zone,
            filename=(file.name or "upload")[-255:],
            size=file.size,
            sha256=digest.hexdigest(),
            is_replacement=replaces is not None,
            run=replaces and by.project.runs.filter(name=replaces.name, team=team).first(),
            run_name=replaces.name if replaces else "",
            # Until it has a job, so that it is true whenever the server may stop.
            state=Outcome.REFUSED,
            refusal="The server could not store the file.",
        )


def hand_to_job(receipt: Receipt, job: Job) -> None:
    receipt.job, receipt.state, receipt.refusal, receipt.checks = job, Outcome.PENDING, "", []
    receipt.save(update_fields=["job", "state", "refusal", "checks"])


def close(receipt: Receipt, outcome: Outcome, **facts: Any) -> None:
    Receipt.objects.filter(pk=receipt.pk).update(state=outcome, **facts)


def visible_receipts(member: Member) -> QuerySet[Receipt]:
    """Newest first. A team's receipts are its own, even where it shares its runs."""
    receipts = member.project.receipts.select_related("team", "submitted_by", "job", "run")
    if own := member.runs_to_edit:
        receipts = receipts.filter(own | Q(team=None, run__in=member.project.runs.filter(own)))
    return receipts.order_by("-pk")


def find_receipt(member: Member, public_id: UUID) -> Receipt:
    receipt = visible_receipts(member).filter(public_id=public_id).first()
    if receipt is None:
        raise Http404("There is no such receipt.")
    return receipt


def facts_of(receipt: Receipt) -> dict[str, str]:
    """What the page and the download both say."""
    sender = receipt.submitted_by
    facts = {
        "File": f"{receipt.filename}, {count_of(receipt.size, 'byte')}",
        "Received": spelled(receipt.received, receipt.zone),
        "Sent by": sender.username if sender else "An account that no longer exists",
        "Team": receipt.team_name,
        "Deadline": _timeliness(receipt),
        "Outcome": _outcome(receipt),
        "Since then": _since(receipt),
    }
    return {name: fact for name, fact in facts.items() if fact}


def download(receipt: Receipt) -> HttpResponse:
    """All but the checksum's line are comments, so that `sha256sum -c` reads the whole file."""
    lines = [f"Receipt {receipt.public_id}", f"Project: {receipt.project.name}"]
    lines += [f"{name}: {fact}" for name, fact in facts_of(receipt).items()]
    lines += ["", "Checks"] * bool(receipt.checks)
    lines += [f"{c['result'].upper()}: {c['title']}. {c['message']}" for c in receipt.checks]
    lines += ["", "To check your copy, run sha256sum -c on this receipt in the file's folder."]
    comments = "".join(f"# {_one_line(line)}".rstrip() + "\n" for line in lines)
    text = f"{comments}{receipt.sha256}  {_one_line(receipt.filename)}\n"
    return text_download(f"receipt-{receipt.public_id.hex[:8]}.txt", text, "text/plain")


def _one_line(text: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in text)


def _timeliness(receipt: Receipt) -> str:
    if receipt.deadline is None:
        return ""
    verdict = "Late" if receipt.late else "On time"
    return f"{verdict}: it was due by {spelled(receipt.deadline, receipt.zone)}."


def _outcome(receipt: Receipt) -> str:
    name, is_replacement = receipt.run_name, receipt.is_replacement
    if receipt.outcome == Outcome.ACCEPTED:
        return f"Accepted as {name}{', in place of its earlier file' * is_replacement}."
    if receipt.outcome == Outcome.UNCHANGED:
        return f"The same ranking was already here as {name}. Nothing changed."
    if receipt.outcome == Outcome.REFUSED:
        return f"Refused{f' as a replacement for {name}' * is_replacement}. {receipt.reason}"
    return "Being checked. What counts is when it was received."


def _since(receipt: Receipt) -> str:
    if receipt.replaced:
        return f"Replaced by a file received on {spelled(receipt.replaced)}."
    if receipt.withdrawn:
        return f"Withdrawn on {spelled(receipt.withdrawn)}."
    if receipt.outcome != Outcome.ACCEPTED or (run := receipt.run) is None:
        return ""
    events = [f"Renamed to {run.name}."] * (run.name != receipt.run_name)
    if (late := terms_of(receipt.project).is_late(run.team_id, run.received)) != receipt.late:
        events.append(
            f"The deadline has changed: it now counts as {'late' if late else 'on time'}."
        )
    return " ".join(events)
