"""Submitting, checking, reading and removing runs."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from io import BytesIO
from typing import Any

import polars as pl
from django.core.files.base import ContentFile, File
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404

from pooling import run_details
from pooling.coverage import DEFAULT_DEPTH, coverage_findings, require_a_common_topic
from pooling.models import Run
from pooling.run_names import fits_in_address, free_name, whole_name
from projects import audit, jobs, members
from projects.access import Member, Permission
from projects.errors import Refusal
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Job, Lane, NamedTopics, Project
from qrelsmith import run_checks
from qrelsmith.errors import quoted
from qrelsmith.formats.ranked import read_ranked, write_ranked
from qrelsmith.formats.runs import parse_run
from qrelsmith.wording import count_of

RUN_REMOVED = "pooling.run_removed"
IMPORT_RUN = JobKind("pooling.import_run", "Import a run", Permission.SEE_RUNS)
RECHECK_RUNS = JobKind(
    "pooling.recheck_runs", "Check the runs again", Permission.SEE_RUNS, Lane.FIGURES
)


def submit_runs(
    by: Member,
    *,
    files: "Sequence[File[Any]]",
    teams: Sequence[str] = (),
    name: str = "",
    latency_file: "File[Any] | None" = None,
    cost: float | None = None,
    notes: str = "",
) -> list[Job]:
    """One job a file, so that a broken run holds up no other."""
    if len(teams) not in (0, 1, len(files)):
        message = f"There are {len(teams)} teams for {count_of(len(files), 'file')}."
        raise Refusal(f"{message} Give one team for all, or one for each.", field="team")
    if name and len(files) > 1:
        raise Refusal("A name can be given only with a single file.", field="name")
    if latency_file and len(files) > 1:
        raise Refusal("Latency can be given only with a single file.", field="latency_file")
    if name and not fits_in_address(name):
        raise Refusal(f"{quoted(name)} cannot be part of an address.", field="name")
    each = teams if len(teams) > 1 else [teams[0] if teams else ""] * len(files)
    each = [_team_for(by, team) for team in each]
    latency = run_details.latency_in(latency_file) if latency_file else None
    given = {"latency": latency, "cost": cost, "notes": notes or None}
    details = {key: value for key, value in given.items() if value is not None}
    return [
        jobs.request(
            IMPORT_RUN, by, file=file, arguments={"team": team, "name": name, "details": details}
        )
        for file, team in zip(files, each, strict=True)
    ]


def import_run(job: RunningJob) -> None:
    project, filename, asked_name = job.project, job.upload.filename, job.arguments["name"]
    with job.open_upload() as file:
        parsed = parse_run(file, name=filename)
    job.report_progress(0.6)
    assert job.user is not None
    by, details = members.as_member(project, job.user), job.arguments["details"]
    twins = visible_runs(by).filter(digest=parsed.digest)
    if twin := (twins.filter(name=whole_name(by, asked_name)) if asked_name else twins).first():
        _report_twin(job, twin)
        return
    topics = set(parsed.ranking["topic"].unique())
    require_a_common_topic(project, topics, filename)
    run = Run(
        project=project,
        name=free_name(by, asked_name, parsed.tag, filename),
        tag=parsed.tag,
        upload=job.upload,
        digest=parsed.digest,
        topics=len(topics),
        results=parsed.ranking.height,
        file_findings=[asdict(finding) for finding in run_checks.check_file(parsed)],
        coverage_findings=coverage_findings(project, parsed.ranking),
        latency=run_details.for_topics(details.get("latency", {}), topics),
        cost=details.get("cost"),
        notes=details.get("notes", ""),
        submitted_by=job.user,
    )
    run.ranked.save("ranked", ContentFile(write_ranked(parsed.ranking)), save=False)
    with job.finishing() as result:
        run.team = members.team_named(project, job.arguments["team"])
        run.save()
        NamedTopics.objects.create(upload=job.upload, keys=sorted(topics), graded=False)
        audit.record(project, job.user, "run added")
        size = f"{count_of(run.results, 'result')} for {count_of(run.topics, 'topic')}"
        summary = f"Added {run.name} from {filename}: {size}."
        result.update(_report(run), added=True, summary=summary)


def recheck_runs(job: RunningJob) -> None:
    runs = list(job.project.runs.all())
    for done, run in enumerate(runs):
        if (ranking := ranking_if_kept(run, depth=DEFAULT_DEPTH)) is not None:
            findings = coverage_findings(job.project, ranking)
            Run.objects.filter(pk=run.pk).update(coverage_findings=findings)
        job.report_progress(done / len(runs))
    with job.finishing() as result:
        result["summary"] = f"Checked {count_of(len(runs), 'run')}."


def runs_of(project: Project) -> QuerySet[Run]:
    return project.runs.select_related("team", "upload").order_by("pk")


def visible_runs(member: Member) -> QuerySet[Run]:
    return runs_of(member.project).filter(member.runs_in_sight)


def find_run(member: Member, name: str) -> Run:
    """A run that the member may not see looks like one that does not exist."""
    run = visible_runs(member).filter(name=name).first()
    if run is None:
        raise Http404(f"There is no run named “{name}”.")
    return run


def stored_if_kept(run: Run) -> bytes | None:
    """The run's Parquet file, or None if it has been removed since its row was read."""
    try:
        with run.ranked.open("rb") as stored:
            return bytes(stored.read())
    except FileNotFoundError:
        if Run.objects.filter(pk=run.pk).exists():
            raise
        return None


def ranking_if_kept(run: Run, *, depth: int | None = None) -> pl.DataFrame | None:
    stored = stored_if_kept(run)
    return None if stored is None else read_ranked(BytesIO(stored), depth=depth)


@transaction.atomic
def remove_run(by: Member, run: Run) -> None:
    """Its scores go with it. The items that it brought into pools stay."""
    upload = run.upload
    for file in (run.ranked, upload.file):
        transaction.on_commit(partial(file.storage.delete, file.name))
    run.delete()
    upload.delete()
    jobs.announce(by.project, RUN_REMOVED)
    audit.record(by.project, by.user, "run removed")


def _team_for(by: Member, asked: str) -> str:
    own = by.team.name if by.team else ""
    if asked.casefold() not in ("", own.casefold()) and not by.may_name_any_team:
        whose = f"your team, {own}" if own else "yourself: an owner has put you in no team"
        raise Refusal(f"You can submit runs only for {whose}.", field="team")
    return asked or own


def _report_twin(job: RunningJob, twin: Run) -> None:
    with job.finishing(keep_upload=False) as result:
        summary = f"This run is already here as {twin.name}; nothing was added."
        result.update(_report(twin), added=False, summary=summary)
        if job.arguments["details"]:
            result["notes"].insert(0, "Its details are not changed. Set them on the run's page.")
        if job.arguments["team"].casefold() not in ("", twin.team_name.casefold()):
            note = "Its team is not changed. An owner can do that on the run's page."
            result["notes"].insert(0, note)


def _report(run: Run) -> dict[str, Any]:
    return {
        "run": run.name,
        "topics": run.topics,
        "results": run.results,
        "findings": run.findings,
        "notes": [finding["message"] for finding in run.findings],
    }
