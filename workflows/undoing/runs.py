"""Undoing the import of a run."""

from functools import partial

from pooling.models import Run
from pooling.runs import remove_run
from projects.access import Member
from projects.models import Job
from workflows.undoing.plans import Plan


def plan(by: Member, imported: Job) -> Plan:
    run = Run.objects.get(upload=imported.upload)
    return Plan(partial(remove_run, by, run), [f"{run.name} is removed."])


def why_gone(imported: Job) -> str:
    if Run.objects.filter(upload=imported.upload_id or 0).exists():
        return ""
    if imported.result and imported.result.get("added") is False:
        return "It added nothing."
    return "Its run has since been replaced or removed."
