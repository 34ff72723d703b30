"""The job that sends the golden topics to a schedule's endpoint."""

import time
from collections.abc import Callable
from contextlib import closing

import numpy as np

from monitoring import clock
from monitoring.models.schedules import Check, Schedule
from monitoring.schedules import recording
from monitoring.schedules.golden import Golden, golden_for
from monitoring.schedules.rankings import Lists
from monitoring.schedules.recording import Draft
from monitoring.schedules.telling import summary_of
from monitoring.slos.objectives import slow_above_ms
from pooling.endpoints.endpoints import credentials_for
from pooling.endpoints.queryings import plan_for
from pooling.endpoints.recipes import Recipe
from pooling.endpoints.sending import send_all
from pooling.models.endpoints import Endpoint
from projects.errors import Conflict, Refusal
from projects.job_execution import RunningJob
from projects.outgoing import hosts
from projects.outgoing.calls import CallFailed
from qrelsmith.wording import count_of, some_of

# Other checks, queryings and models wait in the same lane.
LONGEST_SECONDS = 600
NO_ENDPOINT = "Its endpoint has been removed. Choose another."


def check_endpoint(job: RunningJob) -> None:
    schedule, draft = schedule_of(job), None
    if schedule and not (schedule.paused and job.row.automatic):
        try:
            draft = _look(Check(schedule=schedule), job.report_progress)
        except Refusal as refusal:
            draft = Draft(Check(schedule=schedule, fault=True, problem=str(refusal)))
    with job.finishing() as result:
        result.update(told_of(recording.save(draft) if draft else None))


def schedule_of(job: RunningJob) -> Schedule | None:
    found = job.project.schedules.filter(public_id=job.arguments["schedule"])
    return found.select_related("endpoint", "release", "baseline").first()


def told_of(check: Check | None) -> dict[str, object]:
    if check is None:
        return {"summary": "The schedule has been paused or removed, so nothing was recorded."}
    return {"check": str(check.public_id), "state": check.state, "summary": summary_of(check)}


def require_callable(endpoint: Endpoint | None) -> Endpoint:
    if endpoint is None:
        raise Conflict(NO_ENDPOINT, field="endpoint")
    recipe = Recipe(**endpoint.settings)
    if why := hosts.why_not(hosts.origin_of(recipe.url)):
        raise Conflict(why, field="endpoint")
    try:
        credentials_for(recipe, endpoint.sealed)
    except Refusal as refusal:
        why = f"The credentials of {endpoint.name} are missing or cannot be read. {refusal}"
        raise Conflict(why, field="endpoint") from None
    return endpoint


def _look(check: Check, report_progress: Callable[[float], None]) -> Draft:
    """A `Refusal` is a fault of the set-up."""
    endpoint, golden = require_callable(check.schedule.endpoint), golden_for(check.schedule)
    lists, failed = _ask(check, endpoint, golden, report_progress)
    check.at = clock.now()  # Or a slow one could be out of the short window before it is saved.
    if failed:
        first = next(iter(failed))
        which = f" (topics {some_of([*failed])})" if lists and len(failed) > 1 else ""
        check.problem = (
            f"{check.errors:,} of {count_of(check.queries, 'query', 'queries')} got no answer"
            f"{which}. Topic {first}: {failed[first]}"
        )
    if unasked := len(golden.topics) - check.queries:
        check.problem += f" Time ran out before {count_of(unasked, 'topic')} could be asked."
    check.outage, check.problem = not lists, check.problem.strip()
    return recording.draft_of(check, golden, lists) if lists else Draft(check)


def _ask(
    check: Check, endpoint: Endpoint, golden: Golden, report_progress: Callable[[float], None]
) -> tuple[Lists, dict[str, str]]:
    recipe, depth = Recipe(**endpoint.settings), recording.depth_for(check.schedule)
    calls = plan_for(check.schedule.project, recipe, depth, only=set(golden.topics)).calls
    lists: Lists = {}
    failed: dict[str, str] = {}
    took, until = [], time.monotonic() + LONGEST_SECONDS

    def report() -> None:
        report_progress((len(lists) + len(failed)) / len(calls))

    # What goes unasked because the engine keeps failing has failed too.
    check.queries = len(calls)
    with closing(send_all(recipe, endpoint.sealed, calls, depth, report)) as answers:
        for topic, answer in answers:
            if not isinstance(answer, CallFailed):
                lists[topic] = [hit.document.id for hit in answer.hits]
                took.append(answer.milliseconds)
            elif answer.of_the_set_up:
                raise Conflict(str(answer))
            else:
                failed[topic] = str(answer)
            if time.monotonic() > until:
                check.queries = len(lists) + len(failed)
                break
    check.errors = check.queries - len(lists)
    limit = slow_above_ms(check.schedule.project)
    check.slow = sum(milliseconds > limit for milliseconds in took)
    check.latency = float(np.percentile(took, 95)) if took else None
    return lists, failed
