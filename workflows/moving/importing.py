"""Importing a project. It arrives out of sight, marked as deleted, and one commit makes it count.

So whatever a failure or a crash leaves is cleared away as any deleted project is.
"""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from django.core.exceptions import ValidationError
from django.db import DatabaseError, transaction

from projects import audit
from projects.database import batches, refresh_statistics
from projects.errors import Conflict, Refusal
from projects.models import Job, JobState, Project, User
from qrelsmith.errors import InputError, quoted
from workflows.archiving.archive import Archive
from workflows.job_table import FOLLOWERS
from workflows.moving import people, tables
from workflows.moving.loading import Loader, insert
from workflows.moving.mentions import Row
from workflows.moving.people import Person
from workflows.moving.reading import blaming_table, rows_in
from workflows.setting_up import require_free_slug
from workflows.undoing import clearing

_MOVED = "The project was moved before this had ended."


@dataclass(frozen=True)
class Arrival:
    slug: str
    name: str
    exported: str
    version: str
    people: list[Person]
    notes: list[str] = field(default_factory=list)


def look_inside(archive: Archive, *, slug: str = "", same: Mapping[str, str]) -> Arrival:
    """What an import would make. The short name may be taken."""
    if len(found := rows_in(archive, Project)) != 1:
        raise InputError("is damaged: it does not hold one project", file=archive.name)
    made, everyone = archive.manifest, people.people_in(archive, same)
    return Arrival(slug or found[0]["slug"], found[0]["name"], made.made, made.version, everyone)


def require_room(arrival: Arrival) -> None:
    try:
        Project._meta.get_field("slug").run_validators(arrival.slug)
    except ValidationError:
        why = f"{quoted(arrival.slug)} is no short name: use up to 50 letters, digits, - and _."
        raise Refusal(why, field="slug") from None
    require_free_slug(arrival.slug)


def import_project(archive: Archive, arrival: Arrival, *, by: User | None) -> Arrival:
    require_room(arrival)
    loader = Loader(archive)
    loader.ids.reserve()
    [[row]] = loader.read(Project)
    earlier = row["slug"]
    loader.renumber(Project, [row])
    # No address can hold a tilde.
    row.update(slug=f"~{uuid.uuid4().hex}", deleted=True)
    project = Project(pk=row["id"])
    try:
        with blaming_table(archive, Project), transaction.atomic():
            insert(Project, [row])
        _publish(loader, project, arrival, _stage(loader, project), by, earlier)
    except BaseException:
        # If the database or the storage cannot be asked now, the server's next start does it.
        with suppress(DatabaseError, OSError):
            if not Project.objects.filter(pk=project.pk, deleted=False).exists():
                clearing.clear_at_once(project)
        raise
    refresh_statistics(*tables.of_a_project())
    return replace(arrival, notes=loader.notes)


def _stage(loader: Loader, project: Project) -> list[int]:
    """Returns the jobs that are to go on here."""
    waiting: list[int] = []
    for model in tables.order().staged[1:]:
        with blaming_table(loader.archive, model):
            for batch in loader.read(model):
                loader.renumber(model, batch)
                loader.store_files(model, batch, project)
                if model is Job:
                    waiting += _hold_back(batch)
                with _writing_to(project):
                    insert(model, batch)
    for (model, column), links in loader.postponed.items():
        for some in batches(links) if tables.links_of(model)[column] is not User else ():
            with blaming_table(loader.archive, model), _writing_to(project):
                loader.link(model, column, some)
    return waiting


def _publish(
    loader: Loader,
    project: Project,
    arrival: Arrival,
    waiting: list[int],
    by: User | None,
    earlier: str,
) -> None:
    former_names = people.keep_names_apart(project, arrival.people)
    last = [(model, batch) for model in tables.order().last for batch in loader.read(model)]
    with _writing_to(project):
        require_free_slug(arrival.slug)
        loader.ids.give(User, people.open_accounts(arrival.people, former_names))
        for (model, column), links in loader.postponed.items():
            if tables.links_of(model)[column] is User:
                with blaming_table(loader.archive, model):
                    loader.link(model, column, links)
        for model, batch in last:
            with blaming_table(loader.archive, model):
                loader.renumber(model, batch)
                loader.store_files(model, batch, project)
                insert(model, batch)
        Job.objects.filter(pk__in=waiting).update(state=JobState.QUEUED, error="")
        Project.objects.filter(pk=project.pk).update(slug=arrival.slug, deleted=False)
        audit.record(project, by, "project imported", slug=earlier, exported=arrival.exported)
        for person in arrival.people:
            if person.user:
                audit.record(project, by, "account matched", username=person.account)


def _hold_back(jobs: list[Row]) -> list[int]:
    """No job may begin before all is here, and none at all but those that follow a change."""
    followers = {kind.name for kinds in FOLLOWERS.values() for kind in kinds}
    pending = [job for job in jobs if job["state"] in (JobState.QUEUED, JobState.RUNNING)]
    for job in pending:
        job.update(state=JobState.FAILED.value, progress=0, attempts=0, error=_MOVED)
    return [job["id"] for job in pending if job["kind"] in followers]


@contextmanager
def _writing_to(project: Project) -> Iterator[None]:
    with transaction.atomic():
        here = Project.objects.filter(pk=project.pk)
        if not here.exclude(jobs__kind=clearing.CLEAR.name).exists():
            raise Conflict("A server started meanwhile, and cleared the import away. Try again.")
        yield
