"""Clearing away a deleted project's rows and files, in turns that can be cut short and repeated."""

import logging
import time
from collections.abc import Iterator
from typing import Any

from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.models import FileField, Model
from django.db.models.expressions import RawSQL

from projects import jobs
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Job, JobState, Project
from workflows.undoing.belongings import dependants_of, pointing_at

logger = logging.getLogger(__name__)

CLEAR = JobKind("workflows.clear_project", "Clear away a deleted project")
ROWS_AT_ONCE = 1000
# Other projects' imports wait in the same lane.
TURN_SECONDS = 2.0
MOST_FAILURES = 5


def queue(project: Project, *, failures: int = 0) -> None:
    """In place of its other jobs. One that is running gives up at its next report."""
    jobs.pending(project).update(state=JobState.FAILED, error="The project has been deleted.")
    jobs.queue(CLEAR, project, CLEAR.title, arguments={"failures": failures})


@transaction.atomic
def resume() -> None:
    """For a server that starts: go on wherever clearing has given up."""
    for project in Project.objects.filter(deleted=True):
        if not jobs.pending(project).filter(kind=CLEAR.name).exists():
            queue(project)


def clear(job: RunningJob) -> None:
    """The job is one of the project's rows, so it is the last to go and leaves no result."""
    assert job.project.deleted
    failures = 0
    try:
        if _take_a_turn(job.project):
            return
    except (DatabaseError, OSError):
        # Such as a row that a request under way has added since its table was cleared.
        failures = job.arguments["failures"] + 1
        if failures >= MOST_FAILURES:
            raise
        logger.exception("Clearing a deleted project will be tried again")
    with transaction.atomic():
        if job.still_mine().exists():
            queue(job.project, failures=failures)


def clear_at_once(project: Project) -> None:
    """For one that has never been in sight, and so has no job at work."""
    while not _take_a_turn(project):
        pass


def _take_a_turn(project: Project) -> bool:
    """Whether the project is gone."""
    until, folder = time.monotonic() + TURN_SECONDS, f"projects/{project.pk}"
    for earlier, _ in enumerate(_clear_dependants(Project, _listed(Project, [project.pk]))):
        # The first batch may be no more than the last turn's job.
        if earlier and time.monotonic() > until:
            return False
    # Before its row, which is all that would tell of them after a crash.
    _clear_folder(folder)
    with transaction.atomic():
        Project.objects.filter(pk=project.pk).delete()
    _clear_folder(folder)
    return True


def _clear_dependants(model: type[Model], ids: RawSQL) -> Iterator[None]:
    """Pauses after each batch. Going from parent to child, no query reads a row twice."""
    for dependant, field in dependants_of(model):
        rows = dependant._base_manager.filter(**{f"{field}__in": ids}).order_by()
        if dependant is Job:
            rows = rows.exclude(kind=CLEAR.name, state=JobState.RUNNING)
        while found := list(rows.values_list("pk", flat=True)[:ROWS_AT_ONCE]):
            batch = _listed(dependant, found)
            yield from _clear_dependants(dependant, batch)
            _delete(dependant, batch)
            yield


def _listed(model: type[Model], ids: list[Any]) -> RawSQL:
    """Prepared once. For a plain list, the ORM does that again in each query."""
    database = connections[DEFAULT_DB_ALIAS]
    values = [model._meta.pk.get_db_prep_value(each, database) for each in ids]
    return RawSQL(", ".join(["%s"] * len(ids)), values)


def _delete(model: type[Model], ids: RawSQL) -> None:
    """Without Django's cascade, which would look for every dependant once more."""
    meta, quote = model._meta, connection.ops.quote_name
    for field in meta.concrete_fields:
        if isinstance(field, FileField):
            names = model._base_manager.filter(pk__in=ids).values_list(field.attname, flat=True)
            for name in filter(None, names):
                field.storage.delete(name)
    with transaction.atomic(), connection.cursor() as cursor:
        for other, name in pointing_at(model):
            other._base_manager.filter(**{f"{name}__in": ids}).update(**{name: None})
        where = f"{quote(meta.pk.attname)} IN ({ids.sql})"
        cursor.execute(f"DELETE FROM {quote(meta.db_table)} WHERE {where}", ids.params)


def _clear_folder(folder: str) -> None:
    """An interrupted job can leave a file that no row names."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in folders:
        _clear_folder(f"{folder}/{name}")
    for name in files:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)
