"""The project that keeps one person's grades between sittings. It holds no run and no qrels."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from celery import Celery
from django.core.files.base import ContentFile
from django.db import transaction

from pooling.models import PoolState
from projects import accounts, jobs, rubrics
from projects.access import Member
from projects.documents import IMPORT_DOCUMENTS
from projects.job_runner import run_until_idle
from projects.jobs import JobKind
from projects.models import Job, JobState, Project, Role, User
from projects.rubrics import Level
from projects.topic_import import IMPORT_TOPICS
from qrelsmith.errors import InputError, quoted
from workflows import pool_changes, setting_up
from workflows.laptop.files import Given

USERNAME = "me"
_PREFIX = "holes-"
_AFRESH = "To start afresh, give another --output"


def slug_for(qrels: Path, output: Path) -> str:
    """The same qrels and output find the same project, whatever the runs."""
    paths = b"\0".join(bytes(each.resolve()) for each in (qrels, output))
    return _PREFIX + hashlib.sha256(paths).hexdigest()[:12]


def open_project(given: Given, slug: str) -> Member:
    if User.objects.exclude(username=USERNAME).exists():
        raise InputError("the data folder belongs to a server; give another --data")
    if project := Project.objects.filter(slug=slug).first():
        return Member(User.objects.get(), project, frozenset(Role))
    with transaction.atomic():
        user = User.objects.first() or accounts.create_user(USERNAME)
        scale = "binary" if given.scale == (0, 1) else "graded"
        me = setting_up.create_project(user, name="Filling holes", slug=slug, scale=scale)
        if list(given.scale) != rubrics.current_rubric(me.project).rubric.scale:
            setting_up.change_rubric(me, [_level(grade, given.scale) for grade in given.scale])
    return me


def bring_up_to_date(app: Celery, me: Member, given: Given, *, scale_was_given: bool) -> None:
    """With today's topics and texts, and none of what an earlier sitting left in the queue."""
    project = me.project
    # Only one sitting uses the folder, so there is no need to wait until these fall silent.
    Job.objects.filter(state=JobState.RUNNING).update(state=JobState.QUEUED)
    run_until_idle(app)
    kept = rubrics.current_rubric(project).rubric.scale
    if scale_was_given and list(given.scale) != kept:
        raise InputError(f"you began with the grades {', '.join(map(str, kept))}. {_AFRESH}")
    for key, before in project.topics.filter(items__votes__gt=0).values_list("key", "query"):
        if (now := given.queries.get(key, before)) != before:
            raise InputError(
                f"you judged topic {quoted(key)} as {quoted(before)}, and its query is now "
                f"{quoted(now)}. {_AFRESH}"
            )
    for pool in project.pools.filter(state=PoolState.OPEN):
        if not pool.by_hand:
            pool_changes.request_change(pool_changes.CANCEL_POOL, me, pool)
    _import(app, me, IMPORT_TOPICS, "topics", given.wordings)
    records = ({"id": each.id, "title": each.title, "text": each.text} for each in given.documents)
    _import(app, me, IMPORT_DOCUMENTS, "documents", records)
    run_until_idle(app)


def _import(
    app: Celery, me: Member, kind: JobKind, name: str, records: Iterable[dict[str, Any]]
) -> None:
    if content := "".join(json.dumps(each) + "\n" for each in records):
        file = ContentFile(content.encode(), name=f"{name}.jsonl")
        job = jobs.request_import(kind, me, file=file, hints={"topic_ids": {}})
        run_until_idle(app)
        job.refresh_from_db()
        if job.state == JobState.FAILED:
            raise InputError(f"the {name} could not be stored: {job.error}")


def _level(grade: int, scale: tuple[int, ...]) -> Level:
    names = {scale[-1]: "Most relevant", 0: "Not relevant"}
    definition = f"What grade {grade} means in your qrels." if grade else "It does not help."
    name = names.get(grade, "In between")
    return {"grade": grade, "name": name, "definition": definition, "examples": []}
