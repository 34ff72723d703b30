"""Choosing the fields in which a change makes judgments stale."""

from collections.abc import Iterable

from django.db import transaction

from projects import audit, jobs
from projects.access import Member
from projects.errors import Refusal
from projects.models.corpora import IgnoredField
from projects.versions import ALWAYS_COUNT, ignored_fields

FIELDS_CHANGED = "workflows.counted_fields_changed"


@transaction.atomic
def ignore_only(by: Member, names: Iterable[str]) -> None:
    """It holds for earlier changes too."""
    project, ignored = by.project, sorted(set(names))
    if set(ignored).intersection(ALWAYS_COUNT):
        raise Refusal("The title and the text always count.", field="ignored")
    if detail := audit.changes({"ignored": ignored_fields(project)}, {"ignored": ignored}):
        IgnoredField.objects.filter(project=project).delete()
        IgnoredField.objects.bulk_create(IgnoredField(project=project, name=n) for n in ignored)
        audit.record(project, by.user, "counted fields changed", **detail)
        jobs.announce(project, FIELDS_CHANGED)
