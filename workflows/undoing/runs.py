"""Undoing the import of a run."""

from functools import partial

from pooling import run_consequences
from pooling.models import Run
from pooling.runs import remove_run
from projects.access import Member
from projects.models import Job
from workflows.undoing.plans import Plan


def plan(by: Member, imported: Job) -> Plan:
    run = Run.objects.get(upload=imported.upload)
    told = run_consequences.of_removing(by, run)
    took_a_place = run.receipt is not None and run.receipt.is_replacement
    no_way_back = took_a_place and "The file that it replaced is gone, and does not come back."
    return Plan(partial(remove_run, by, run), [*told.changes, no_way_back], told.stays)


def why_gone(imported: Job) -> str:
    if imported.result and imported.result.get("added") is False:
        return "It added nothing."
    return "Its run has since been replaced or removed."
