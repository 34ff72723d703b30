"""Undoing an import of a model's labels."""

from judging.assistant import importing, setting_up
from projects.access import Member
from projects.models import Job
from workflows.undoing.plans import Plan


def plan(by: Member, imported: Job) -> Plan:
    labellers = list(importing.brought_by(imported))
    told = [setting_up.consequences_of_removing(each) for each in labellers]

    def carry_out() -> None:
        for labeller in labellers:
            setting_up.remove_labeller(by, labeller)

    changes = [sentence for each in told for sentence in each.changes]
    return Plan(carry_out, changes, ["Every judgment and release, and any topic that it added."])
