"""Figures that read a whole project. For a large one, a job works them out and pages show those.

They may hold names: an erasure forgets them all. Whoever may open the page sees them, so anything
that depends on the viewer is an argument, or is added by the page.
"""

import hashlib
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

from projects import audit, jobs
from projects.access import Member
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Job, JobState, Project
from projects.models.figures import KeptFigures
from projects.outages import outage_behind

logger = logging.getLogger(__name__)

LARGE = 25_000
"""Items. Up to this many, figures are worked out for each visit."""
SHORTEST_PAUSE = timedelta(seconds=30)
PAUSE_PER_COST = 20
"""So that looking often costs at most a twentieth of the time."""
MOST_VARIANTS = 20
_WAIT_FOR_WRITE_MS = 50


class Shown(NamedTuple):
    content: Any
    """None until they have been worked out."""
    as_of: datetime | None = None
    """None where they are exact."""
    is_coming: bool = False
    error: str = ""


@dataclass(frozen=True)
class Figures:
    kind: JobKind
    work_out: Callable[..., Any]
    """From a project and arguments. What it takes and gives must be plain JSON."""
    basis: Callable[..., Any] = lambda project, **arguments: None
    """From the same: what would make earlier figures mislead. Once it changes, they are gone."""
    reads_runs: bool = False
    always_kept: bool = False
    """For those that take too long for a visit even in a small project."""
    changed_since: Callable[[Project, datetime], bool] = lambda project, time: False
    """A change that the audit trail does not record, such as a grade. It ends the pause early,
    unless the project is large."""
    never_age: bool = False
    """For those that depend on nothing but their arguments and their basis."""

    def shown(self, project: Project, *, renew: bool = True, **arguments: Any) -> Shown:
        """Without `renew`, they are asked for only if there are none."""
        if self.always_kept or is_large(project):
            return self._kept_or_coming(project, arguments, renew=renew)
        return Shown(self.work_out(project, **arguments))

    def kept_or_requested(self, by: Member, **arguments: Any) -> Shown | Job:
        """For a script, of figures that never age. It can follow a job only if that is its own."""
        own = jobs.pending(by.project).filter(created_by=by.user)
        job = self._latest(own, arguments)
        if kept := self._kept(by.project, arguments):
            return Shown(json.loads(kept.content))
        return job or jobs.request(self.kind, by, arguments={"figures": arguments})

    def keep(self, job: RunningJob) -> None:
        project, arguments, began = job.project, job.arguments["figures"], timezone.now()
        kept = self._kept(project, arguments)
        # Two visitors can ask at the same moment.
        if kept is None or kept.fresh_until <= began or self._has_changed(project, kept.as_of):
            kept = KeptFigures(project=project, kind=self.kind.name, variant=_digest(arguments))
            kept.basis, kept.as_of = _digest(self.basis(project, **arguments)), began
            kept.content = json.dumps(self.work_out(project, **arguments))
            kept.fresh_until = end_of_pause(began)
        with job.finishing() as result:
            rows = KeptFigures.objects.filter(project=project, kind=self.kind.name)
            rows.filter(variant=kept.variant).delete()
            kept.save(force_insert=True)
            rows.filter(pk__in=rows.order_by("-as_of")[MOST_VARIANTS:].values("pk")).delete()
            result["summary"] = "The figures are ready."

    def _kept_or_coming(self, project: Project, arguments: dict[str, Any], *, renew: bool) -> Shown:
        # The job first: if it ends in between, its figures are there.
        job = self._latest(project.jobs.exclude(state=JobState.DONE, automatic=False), arguments)
        kept, now = self._kept(project, arguments), timezone.now()
        found = Shown(json.loads(kept.content), kept.as_of) if kept else Shown(None)
        if kept and self.never_age:
            return found._replace(as_of=None)
        if kept and now < kept.fresh_until and not self._has_changed(project, kept.as_of):
            return found
        if job and job.is_pending:
            return found._replace(is_coming=True)
        if job and job.state == JobState.FAILED:
            is_recent = now < (job.heartbeat or job.created) + SHORTEST_PAUSE
            if is_recent or not renew:
                return found._replace(error=job.error)
        if kept and not renew:
            return found
        return found._replace(is_coming=self._ask(project, arguments) or not kept)

    def _latest(self, among: QuerySet[Job], arguments: dict[str, Any]) -> Job | None:
        asked = among.filter(kind=self.kind.name).order_by("-pk")
        return next((each for each in asked if each.arguments == {"figures": arguments}), None)

    def _has_changed(self, project: Project, since: datetime) -> bool:
        """Whoever has changed something should not have to wait for the pause to end."""
        events = project.audit_events.exclude(action=audit.TAKEN)
        if not self.reads_runs:  # Before a deadline, they come one after another.
            events = events.exclude(action__startswith="run ")
        latest = events.order_by("pk").values_list("created", flat=True).last()
        if latest is not None and latest > since:
            return True
        return self.always_kept and not is_large(project) and self.changed_since(project, since)

    def _kept(self, project: Project, arguments: dict[str, Any]) -> KeptFigures | None:
        return KeptFigures.objects.filter(
            project=project,
            kind=self.kind.name,
            variant=_digest(arguments),
            basis=_digest(self.basis(project, **arguments)),
        ).first()

    def _ask(self, project: Project, arguments: dict[str, Any]) -> bool:
        """Outside any transaction, so that the page does not queue behind the project's writers."""
        fields = {"arguments": {"figures": arguments}, "automatic": True}
        try:
            with _impatient():
                jobs.queue(self.kind, project, self.kind.title, **fields)
        except DatabaseError as error:
            if not (outage := outage_behind(error)):
                raise
            logger.warning("Fresh figures could not be asked for. %s", outage.value)
            return False
        # `queue` counts on a transaction, and so has woken the lane before its row was there.
        jobs.WAKE_UPS[self.kind.lane].set()
        return True


def is_large(project: Project) -> bool:
    return project.items.all()[LARGE:].exists()


def end_of_pause(began: datetime) -> datetime:
    """For work that ends now."""
    ended = timezone.now()
    return ended + max(SHORTEST_PAUSE, PAUSE_PER_COST * (ended - began))


def forget(project: Project) -> None:
    """Also those under way, whose job has already read the names."""
    jobs.pending(project).filter(arguments__has_key="figures").delete()
    KeptFigures.objects.filter(project=project).delete()


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


@contextmanager
def _impatient() -> Iterator[None]:
    """On PostgreSQL, an insert waits for no other writer."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        usual = int(connection.settings_dict["OPTIONS"]["timeout"] * 1000)
        cursor.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_WRITE_MS}")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
