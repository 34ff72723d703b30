"""The job that checks a submitted file, and adds it as a run or puts it in another's place."""

from dataclasses import asdict
from typing import Any

from django.core.files.base import ContentFile

from pooling import receipts, run_details
from pooling.checklist import PASSED, WARNING, Checklist
from pooling.coverage import coverage_findings, expected_topics, needs_text, require_a_common_topic
from pooling.models import Run
from pooling.models.submissions import Outcome, Receipt
from pooling.priorities import last_priority
from pooling.run_names import free_name, is_named_after_its_tag, name_after_replacing, whole_name
from pooling.runs import discard, visible_runs
from pooling.submissions import Entrant, entrant_of, runs_on_time, terms_of
from projects import audit, members
from projects.access import Member, Permission
from projects.drafts import drafting
from projects.errors import Conflict
from projects.job_execution import RunningJob
from projects.models import NamedTopics
from qrelsmith import run_checks
from qrelsmith.errors import InputError
from qrelsmith.formats.ranked import write_ranked
from qrelsmith.formats.runs import parse_run
from qrelsmith.formats.topic_matching import some_pairs
from qrelsmith.wording import count_of


def import_run(job: RunningJob) -> None:
    receipt, checks = job.project.receipts.get(pk=job.arguments["receipt"]), Checklist()
    try:
        _import(job, receipt, checks)
    except InputError as error:
        # A worker that was given up for dead must not undo what its successor accepted.
        if job.still_mine().exists():
            receipts.close(receipt, Outcome.REFUSED, refusal=str(error), checks=checks.as_list())
        raise


def _import(job: RunningJob, receipt: Receipt, checks: Checklist) -> None:
    assert job.user is not None
    project, filename, by = (
        job.project,
        job.upload.filename,
        members.as_member(job.project, job.user),
    )
    with checks.checking("format"), job.open_upload() as file:
        if fault := job.arguments.get("fault"):
            raise InputError(fault)
        parsed = parse_run(job.hinted(file), name=filename)
    job.report_progress(0.6)
    topics = set(parsed.ranking["topic"].unique())
    with checks.checking("common_topic"):
        require_a_common_topic(job, topics)
    run = Run(
        project=project,
        tag=parsed.tag,
        upload=job.upload,
        digest=parsed.digest,
        topics=len(topics),
        results=parsed.ranking.height,
        file_findings=[asdict(finding) for finding in run_checks.check_file(parsed)],
        coverage_findings=coverage_findings(project, parsed.ranking),
        submitted_by=job.user,
        receipt=receipt,
        received=receipt.received,
    )
    has_topics = bool(expected_topics(project))
    checks.note_findings(run.findings, has_topics=has_topics, needs_text=needs_text(project))
    if renamed := job.hints.topic_ids:
        checks.note("common_topic", PASSED, f"With topic {some_pairs(renamed)}.")
    if twin := _twin_of(run, by, receipt, job.arguments):
        _report_twin(job, twin, receipt, checks)
        return
    if latency := job.arguments["details"].get("latency"):
        with checks.checking("latency"):
            latency = {renamed.get(topic, topic): time for topic, time in latency.items()}
            run.latency = run_details.for_topics(latency, topics)
    with drafting() as drafts:
        drafts.save(run.ranked, "ranked", ContentFile(write_ranked(parsed.ranking)))
        with job.finishing(concerns_judging=False) as result:
            result.update(_publish(run, by, receipt, job.arguments, checks))
            NamedTopics.objects.create(upload=job.upload, keys=sorted(topics), graded=False)


def _publish(
    run: Run, by: Member, receipt: Receipt, asked: dict[str, Any], checks: Checklist
) -> dict[str, Any]:
    receipt.refresh_from_db()  # Its team or its run may have gone while the file was read.
    if receipt.is_replacement:
        notes = _take_the_place_of(receipt.run, run, by, receipt, checks)
    else:
        notes = _add(run, by, receipt, asked, checks)
    run.cost = asked["details"].get("cost", run.cost)
    run.notes = asked["details"].get("notes", run.notes)
    run.save()
    facts = {"run": run, "run_name": run.name, "team": run.team, "checks": checks.as_list()}
    receipts.close(receipt, Outcome.ACCEPTED, **facts)
    audit.record(by.project, by.user, "run replaced" if receipt.is_replacement else "run added")
    if terms_of(by.project).is_late(run.team_id, run.received):
        notes.append("It came late. It is scored, but pools leave it out unless an owner picks it.")
    size = f"{count_of(run.results, 'result')} for {count_of(run.topics, 'topic')}"
    done = "Replaced" if receipt.is_replacement else "Added"
    summary = f"{done} {run.name} from {receipt.filename}: {size}."
    return _report(run, receipt, notes) | {"added": True, "summary": summary}


def _add(
    run: Run, by: Member, receipt: Receipt, asked: dict[str, Any], checks: Checklist
) -> list[str]:
    project, terms, notes = by.project, terms_of(by.project), []
    with checks.checking("name"):
        run.name = free_name(by, asked["name"], run.tag, receipt.filename)
    run.team = receipt.team or members.team_named(project, asked["new_team"])
    run.priority = last_priority(run)
    limit = terms.limit_of(entrant_of(run))
    if limit is None or terms.is_late(run.team_id, run.received):
        return []
    with checks.checking("limit"):
        if runs_on_time(project, terms, entrant_of(run)) >= limit:
            whose = f"{run.team_name} has" if run.team else "You have"
            full = f"{whose} reached the limit of {count_of(limit, 'run')}."
            if not by.can(Permission.MANAGE):
                raise Conflict(f"{full} Replace or withdraw one.")
            notes.append(f"{full} Pools leave this one out unless you pick it or move it up.")
            checks.note("limit", WARNING, f"{full} An owner added this one all the same.")
    return notes


def _take_the_place_of(
    old: Run | None, run: Run, by: Member, receipt: Receipt, checks: Checklist
) -> list[str]:
    if old is None:
        raise Conflict(f"{receipt.run_name} was withdrawn before this file could replace it.")
    for kept in ("team_id", "priority", "shown_to_all", "cost", "notes"):
        setattr(run, kept, getattr(old, kept))
    # Whoever has been taken out of a private team still sees what they submitted.
    if old.team_id is None or by.project.teams_see_each_other:
        run.submitted_by_id = old.submitted_by_id
    Receipt.objects.filter(pk=old.receipt_id or 0).update(replaced=receipt.received)
    # For a moment both rows exist, and a name is unique. No real one has a line break.
    run.name = f"\n{receipt.public_id}"
    run.save()
    old.receipts.update(run=run)
    discard(old)
    run.name, notes = name_after_replacing(by, old, run.tag), []
    if run.name != old.name:
        notes.append(f"It was called {old.name}, after the earlier file's tag.")
        checks.note("name", PASSED, notes[-1])
    elif run.tag != old.tag and is_named_after_its_tag(old):
        notes.append(f"It keeps its name, since its new tag, {run.tag}, is taken or cannot be one.")
        checks.note("name", WARNING, notes[-1])
    if old.latency and not run.latency:
        notes.append("Its latency was the earlier file's, and is removed.")
    return notes


def _twin_of(run: Run, by: Member, receipt: Receipt, asked: dict[str, Any]) -> Run | None:
    if receipt.is_replacement:
        return by.project.runs.filter(digest=run.digest, receipts=receipt).first()
    twins = visible_runs(by).filter(digest=run.digest)
    if terms_of(by.project).are_set:
        # In a shared task, a team's entry must not depend on what another has sent.
        own = Entrant.of(receipt.team_id, by.user.pk).runs
        twins = twins.none() if asked["new_team"] else twins.filter(own)
    return (twins.filter(name=whole_name(by, asked["name"])) if asked["name"] else twins).first()


def _report_twin(job: RunningJob, twin: Run, receipt: Receipt, checks: Checklist) -> None:
    notes = []
    if receipt.team_name.casefold() not in ("", twin.team_name.casefold()):
        notes.append("Its team is not changed. An owner can do that on the run's page.")
    if job.arguments["details"]:
        notes.append("Its details are not changed. Set them on the run's page.")
    with job.finishing(keep_upload=False, concerns_judging=False) as result:
        receipts.close(receipt, Outcome.UNCHANGED, run_name=twin.name, checks=checks.as_list())
        summary = f"This run is already here as {twin.name}; nothing was added."
        result.update(_report(twin, receipt, notes), added=False, summary=summary)


def _report(run: Run, receipt: Receipt, notes: list[str]) -> dict[str, Any]:
    return {
        "run": run.name,
        "receipt": str(receipt.public_id),
        "topics": run.topics,
        "results": run.results,
        "findings": run.findings,
        "notes": [*notes, *(finding["message"] for finding in run.findings)],
    }
