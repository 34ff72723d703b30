"""When drift is looked for, and the jobs that look."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from monitoring import clock
from monitoring.drift import alerting, forgetting, online
from monitoring.drift.checking import CONFIRMING_EVERY, DAY, interval_of, report_on, seed_at
from monitoring.drift.evidence import Evidence
from monitoring.drift.inputs import INPUTS
from monitoring.drift.judged_pairs import judged_evidence
from monitoring.drift.latest import real_reports, standing_drift
from monitoring.drift.logged_queries import log_begins, logged_evidence, rated_evidence
from monitoring.drift.periods import Past
from monitoring.drift.settings import settings_of
from monitoring.log.logs import queries_of
from monitoring.models.drift import DriftKind, DriftReport, DriftSettings, DriftState
from monitoring.watching import is_simulated, start_watching
from projects import jobs
from projects.access import Member, Permission
from projects.errors import Conflict
from projects.job_execution import RunningJob
from projects.models import Job, Lane, Project
from projects.topic_turns import beside_judging

REVIEW_DRIFT = jobs.JobKind(
    "monitoring.review_drift", "See if drift is due", Permission.MONITOR, Lane.WATCH
)
CHECK_DRIFT = jobs.JobKind(
    "monitoring.check_drift", "Check for drift", Permission.MONITOR, Lane.FIGURES
)
DRIFT_DUE = "monitoring.drift_due"
_EARLY_WINDOWS = [timedelta(hours=hours) for hours in (1, 3, 12)]
_RETRY = timedelta(hours=1)


def request_check(by: Member) -> Job:
    if not any(each.enabled for each in settings_of(by.project).values()):
        raise Conflict("Every kind of drift is switched off.")
    arguments = {"everything": True}
    return jobs.request(
        CHECK_DRIFT, by, arguments=arguments, along_with=lambda _: start_watching(by.project)
    )


def review_drift(job: RunningJob) -> None:
    """On every tick, so it only reads a few rows."""
    project, now = job.project, clock.now()
    alerting.end_drill(project)
    is_due = False
    if not _is_shown_only(project):
        forgetting.forget_old(project, log_begins=log_begins(project, now))
        is_due = any(_has_work(each, now) for each in settings_of(project).values() if each.enabled)
    with job.finishing():
        if is_due:
            jobs.announce(project, DRIFT_DUE)


def check_drift(job: RunningJob) -> None:
    now, told = clock.now(), []
    for done, settings in enumerate(settings_of(job.project).values()):
        job.report_progress(done / len(DriftKind))
        if not settings.enabled:
            continue
        if job.arguments.get("everything") or _is_due(settings, now):
            report = check_kind(job.project, settings.kind)
            told.append(f"{settings.kind.title()}: {report.get_state_display().lower()}.")
            _keep_a_detector(settings, report)
        elif settings.kind != DriftKind.CONCEPT:
            _watch_online(settings, now)
    with job.finishing() as result:
        result["summary"] = " ".join(told) or "The online detector has taken its step."


def check_kind(project: Project, kind: str) -> DriftReport:
    """Check it now, store the report, and open or resolve its alert."""
    settings, now = settings_of(project)[kind], clock.now()
    seed = seed_at(settings, now)
    report = report_on(settings, evidence_for(settings, now, seed), seed=seed)
    wait = interval_of(settings)
    if report.state == DriftState.TOO_LITTLE:
        wait = DAY if kind == DriftKind.CONCEPT else _RETRY
    with _publishing(settings) as stored:
        if stored:
            real_reports(project, kind).filter(state=DriftState.TOO_LITTLE).delete()
            report.save()
            stored.due = now + wait
    return report


def evidence_for(settings: DriftSettings, now: datetime, seed: int) -> list[Evidence]:
    if settings.kind == DriftKind.CONCEPT:
        return [judged_evidence(settings, now, seed), rated_evidence(settings, now, seed)]
    return [logged_evidence(settings, _past(settings, now).plans(settings, now), seed)]


def _past(settings: DriftSettings, now: datetime) -> Past:
    return Past.of(settings, log_begins(settings.project, now))


def _keep_a_detector(settings: DriftSettings, report: DriftReport) -> None:
    is_wanted = settings.online and settings.kind != DriftKind.CONCEPT
    is_calm = report.state in (DriftState.STEADY, DriftState.POSSIBLE)
    if (
        not (is_wanted and is_calm)
        or online.stored_detector(settings)
        .filter(calibrated__gt=report.at - forgetting.DETECTORS_KEPT + DAY)
        .exists()
    ):
        return
    past, seed = _past(settings, report.at), report.account["seed"]
    if detector := online.new_detector(settings, past, report.at, seed):
        with _publishing(settings) as stored:
            if stored:
                online.stored_detector(settings).delete()
                detector.save()


def _watch_online(settings: DriftSettings, now: datetime) -> None:
    seed, row = seed_at(settings, now), online.stored_detector(settings)
    if detector := row.first():
        online.advance(settings, detector, now, seed)
        changed = ("progress", "fed_until", "steps", "alarmed")
        with beside_judging():
            row.filter(pk=detector.pk).update(**{name: getattr(detector, name) for name in changed})
    if not _wants_confirming(settings, now):
        return
    # The detector knows no rhythm, so only the same hours of earlier weeks can confirm its alarm.
    past = _past(settings, now)
    plans = (past.matched(each, now, settings.reference_window) for each in _EARLY_WINDOWS)
    report = report_on(settings, [logged_evidence(settings, plans, seed)], seed=seed, online=True)
    with _publishing(settings) as stored:
        if stored:
            ends_one = report.state != DriftState.TOO_LITTLE and standing_drift(
                settings.project, settings.kind
            )
            if report.state == DriftState.DRIFT or ends_one:
                report.save()
            stored.confirmed = now


def _wants_confirming(settings: DriftSettings, now: datetime) -> bool:
    if settings.confirmed and now < settings.confirmed + CONFIRMING_EVERY:
        return False
    if standing := standing_drift(settings.project, settings.kind):
        return standing.online
    return (
        online.stored_detector(settings)
        .filter(alarmed=True, fed_until__gt=now - _EARLY_WINDOWS[-1])
        .exists()
    )


def _is_due(settings: DriftSettings, now: datetime) -> bool:
    return settings.due is None or settings.due <= now


def _has_work(settings: DriftSettings, now: datetime) -> bool:
    if _is_due(settings, now) or settings.kind == DriftKind.CONCEPT:
        return _is_due(settings, now)
    fed_until = online.stored_detector(settings).values_list("fed_until", flat=True).first()
    has_news = fed_until is not None and online.unseen_queries(settings, fed_until, now).exists()
    return has_news or _wants_confirming(settings, now)


def _is_shown_only(project: Project) -> bool:
    """A simulated history stays as it was made, until something more is logged."""
    if not is_simulated(project):
        return False
    last = project.drift_reports.filter(drill=False).order_by("-at").first()
    return last is not None and not queries_of(project).filter(at__gte=last.at).exists()


@contextmanager
def _publishing(used: DriftSettings) -> Iterator[DriftSettings | None]:
    """Gives None if an owner has changed the settings meanwhile, so that the work is void."""
    with beside_judging():
        stored, shape = settings_of(used.project)[used.kind], INPUTS[used.kind]
        if (shape(stored).data, stored.normal_since) != (shape(used).data, used.normal_since):
            yield None
            return
        yield stored
        stored.save()
        alerting.bring_alert_up_to_date(stored)
