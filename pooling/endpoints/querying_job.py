"""The job that sends every query, and hands the answers to the imports of documents and runs."""

from collections.abc import Mapping
from contextlib import closing
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.files import File

from pooling import receipts
from pooling.endpoints import endpoints, queryings, texts
from pooling.endpoints.answers import Answers
from pooling.endpoints.queryings import Plan
from pooling.endpoints.recipes import Recipe
from pooling.endpoints.sending import send_all
from pooling.models.endpoints import Endpoint, Querying
from pooling.runs import IMPORT_RUN
from pooling.submissions import now, terms_of
from projects import jobs, members
from projects.access import Member, Permission
from projects.documents import IMPORT_DOCUMENTS
from projects.drafts import Drafts, drafting
from projects.errors import Conflict
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Job, Upload
from projects.outgoing.calls import CallFailed
from projects.topic_turns import beside_judging
from qrelsmith.wording import count_of, some_of


def query_endpoint(job: RunningJob) -> None:
    querying = job.project.queryings.get(public_id=job.arguments["querying"])
    Querying.objects.filter(pk=querying.pk).update(job=job.row)  # A retry is a new job.
    recipe, endpoint = Recipe(**querying.settings), _still_allowed(job, querying)[1]
    plan = queryings.plan_for(job.project, recipe, querying.depth)
    with TemporaryFile() as file:
        answers = Answers(file, recipe, plan.calls, querying.depth)
        if job.arguments["resume"] and (earlier := endpoint.queryings.exclude(answers="").last()):
            with earlier.answers.open("rb") as kept:
                answers.take_over(kept)
        reused = len(answers.sizes)
        failed = plan.unsendable | _ask(job, recipe, endpoint.sealed, plan, answers, querying.depth)
        unanswered = (id for id in plan.excluded if id not in answers.sizes)
        left_out = {id: failed.pop(id, "The querying stopped before it.") for id in unanswered}
        queries = len(plan.calls) + len(plan.unsendable)
        report: dict[str, Any] = {
            "queries": queries,
            "answered": len(answers.sizes),
            "reused": reused,
            "empty": answers.empty,
            "failed": [{"id": id, "error": why} for id, why in failed.items()],
            "left_out": [{"id": id, "error": why} for id, why in left_out.items()],
            "notes": answers.notes,
        }
        if failed or not any(answers.sizes.values()):
            _keep(job, querying, report, answers if failed and answers.sizes else None)
            raise Conflict(_why_no_run(queries, len(answers.sizes) + len(left_out), failed))
        if left_out:
            report["notes"].append(
                f"The run lacks {count_of(len(left_out), 'query', 'queries')} of excluded topics: "
                f"{some_of([*left_out])}. A topic with no answer scores 0 in a release that has it."
            )
        _hand_over(job, querying, report, answers)


def _still_allowed(job: RunningJob, querying: Querying) -> tuple[Member, Endpoint]:
    querying.refresh_from_db()
    job.project.refresh_from_db()
    by = querying.created_by and members.as_member(job.project, querying.created_by)
    if querying.endpoint is None:
        raise Conflict("The endpoint has been removed.")
    if not (by and by.can(Permission.SUBMIT_RUNS) and endpoints.is_own(by, querying.endpoint)):
        raise Conflict("Whoever asked for this can no longer query the endpoint.")
    return by, querying.endpoint


def _ask(
    job: RunningJob,
    recipe: Recipe,
    sealed: str,
    plan: Plan,
    answers: Answers,
    depth: int,
) -> dict[str, str]:
    """Why each query that failed did."""
    failed: dict[str, str] = {}

    def report() -> None:
        job.report_progress((len(answers.sizes) + len(failed)) / len(plan.calls))

    calls = {id: call for id, call in plan.calls.items() if id not in answers.sizes}
    with closing(send_all(recipe, sealed, calls, depth, report, set(plan.excluded))) as sent:
        for id, answer in sent:
            if isinstance(answer, CallFailed):
                failed[id] = str(answer)
            else:
                answers.add(id, answer)
    return failed


def _why_no_run(queries: int, settled: int, failed: Mapping[str, str]) -> str:
    if not failed:
        return "The engine found nothing for any query, so no run was made."
    first, unasked = next(iter(failed)), queries - settled - len(failed)
    return (
        f"{len(failed):,} of {count_of(queries, 'query', 'queries')} failed ({some_of([*failed])})"
        + f", and {unasked:,} more went unasked" * bool(unasked)
        + f". No run was made, since it would score 0 there. Query {first}: {failed[first]}"
    )


def _keep(
    job: RunningJob, querying: Querying, report: dict[str, Any], answers: Answers | None
) -> None:
    with drafting() as drafts:
        if answers:
            drafts.save(querying.answers, "answers", File(answers.file))
        with beside_judging():
            job.require_still_mine()
            if answers:
                endpoints.drop_kept_answers(Querying.objects.filter(endpoint=querying.endpoint))
            querying.report = report
            querying.save(update_fields=["report", "answers"])


def _hand_over(
    job: RunningJob, querying: Querying, report: dict[str, Any], answers: Answers
) -> None:
    """As if its asker had uploaded both files at this moment, which is what a deadline goes by."""
    by, endpoint = _still_allowed(job, querying)
    name, received = job.arguments["name"], now()
    replace = job.arguments["replace_texts"] and by.can(Permission.MANAGE)
    tag = queryings.tag_for(by, querying, name)
    with TemporaryFile() as run, TemporaryFile() as documents, drafting() as drafts:
        answers.write_run(run, tag)
        taken, notes = texts.write_texts(by, answers.documents(), documents, replace=replace)
        report.update(texts=taken, notes=report["notes"] + notes)
        # Whoever sees the imports may be kept from the runs, so this name tells nothing.
        with_texts = documents.tell() and _stored(drafts, by, documents, "endpoint-texts.jsonl")
        with_run = _stored(drafts, by, run, f"{tag}.run")
        with job.finishing() as result:
            if with_texts:
                _queue(IMPORT_DOCUMENTS, by, with_texts, replace=replace, hints=texts.HINTS)
                querying.texts = with_texts
            querying.receipt = receipt = receipts.open_receipt(
                by,
                File(run, with_run.filename),
                received=received,
                terms=terms_of(by.project),
                team=querying.team,
            )
            asked = {"name": name, "new_team": "", "details": {"latency": answers.latency}}
            importing = _queue(IMPORT_RUN, by, with_run, receipt=receipt.pk, **asked)
            receipts.hand_to_job(receipt, importing)
            jobs.hand_over(job.row, importing, progress=0.99)
            endpoints.drop_kept_answers(endpoint.queryings.all())
            querying.report = report
            querying.save(update_fields=["report", "receipt", "texts"])
            answered = count_of(report["answered"], "query", "queries")
            summary = f"{querying.endpoint_name} answered {answered}."
            result.update(summary=summary, notes=report["notes"])


def _stored(drafts: Drafts, by: Member, file: IO[bytes], filename: str) -> Upload:
    upload = Upload(project=by.project, filename=filename)
    file.seek(0)
    drafts.save(upload.file, "upload", File(file, filename))
    return upload


def _queue(kind: JobKind, by: Member, upload: Upload, **arguments: Any) -> Job:
    upload.save()
    title = f"{kind.title}: {upload.filename}"
    return jobs.queue(
        kind, by.project, title, upload=upload, arguments=arguments, created_by=by.user
    )
