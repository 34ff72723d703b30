"""The job that scores a pushed run."""

from datetime import datetime, timedelta

from monitoring.models.schedules import Check, Schedule
from monitoring.schedules import recording
from monitoring.schedules.checking import schedule_of, told_of
from monitoring.schedules.golden import Golden, golden_for
from monitoring.schedules.rankings import Lists, lists_in
from projects.errors import Conflict, Refusal
from projects.job_execution import RunningJob
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.runs import parse_run
from qrelsmith.wording import count_of, some_of

REPEAT_WITHIN = timedelta(minutes=10)


def score_pushed(job: RunningJob) -> None:
    if (schedule := schedule_of(job)) is None:
        raise Conflict("The schedule has been removed.")
    golden = golden_for(schedule)
    check = Check(schedule=schedule, at=datetime.fromisoformat(job.arguments["at"]))
    lists, failed = _read(job, schedule, golden), _failed(job.arguments["failed"], golden)
    # A run file has no other way to say that a query found nothing.
    empty = [topic for topic in golden.topics if topic not in lists and topic not in failed]
    told = [
        empty and f"The run lacks {count_of(len(empty), 'topic')}, scored 0: {some_of(empty)}.",
        failed and f"Left out as failed: {some_of(failed)}.",
    ]
    check.problem = " ".join(str(each) for each in told if each)
    answered = {topic: lists.get(topic, []) for topic in golden.topics if topic not in failed}
    if not answered:
        raise Refusal("Every golden topic is listed as failed, so there is nothing to score.")
    draft = recording.draft_of(check, golden, answered)
    with job.finishing(keep_upload=False) as result:
        twin = _twin_of(check, time_is_stated=job.arguments["time_is_stated"])
        result.update(told_of(twin or recording.save(draft)), added=twin is None)
        result["notes"] = [check.problem] * bool(check.problem)
        result["notes"] += ["This run was here already, so nothing was added."] * bool(twin)


def _read(job: RunningJob, schedule: Schedule, golden: Golden) -> Lists:
    with job.open_upload() as file:
        ranking = parse_run(job.hinted(file), name=job.upload.filename).ranking
    if not (lists := golden.own(lists_in(ranking, recording.depth_for(schedule)))):
        cause = (
            f"the run has no golden topic: {golden.release.name} has ids like "
            f"{quoted(golden.topics[0])}, and the run like {quoted(ranking['topic'][0])}"
        )
        raise InputError(cause, file=job.upload.filename)
    return lists


def _failed(named: list[str], golden: Golden) -> list[str]:
    """A pipeline may query more than the golden topics. Ids joined by commas would pass unseen."""
    ids, topics = {golden.other_ids.get(each, each) for each in named}, set(golden.topics)
    if joined := sorted(each for each in ids - topics if "," in each):
        raise Refusal(f"Put spaces, not commas, between the failed topics: {quoted(joined[0])}.")
    return sorted(ids & topics)


def _twin_of(check: Check, *, time_is_stated: bool) -> Check | None:
    checks = check.schedule.checks
    if time_is_stated:
        twin = checks.filter(at=check.at).first()
        if twin and twin.digest != check.digest:
            raise Conflict("Another run has been pushed for that very time. Give this one its own.")
        return twin
    # A healthy system sends the same lists every time, and each of those counts.
    since = check.at - min(REPEAT_WITHIN, check.schedule.every / 2)
    last = checks.filter(at__range=(since, check.at)).order_by("at", "pk").last()
    same = ("digest", "release_id", "baseline_number", "k", "level")
    return last if last and all(getattr(last, n) == getattr(check, n) for n in same) else None
