"""Changing what a project states: its name, its purpose and how votes are settled."""

from typing import Any

from django.db import transaction

from projects import audit, jobs
from projects.access import Member

CONSENSUS_RULE = {"disagreement_threshold", "on_tie", "consensus"}
CONSENSUS_RULE_CHANGED = "projects.consensus_rule_changed"
AGREEMENT_METRIC_CHANGED = "projects.agreement_metric_changed"


@transaction.atomic
def update_project(by: Member, **values: Any) -> None:
    project = by.project
    changes = {name: value for name, value in values.items() if getattr(project, name) != value}
    if not changes:
        return
    audit.record(project, by.user, "settings changed", **audit.changes(vars(project), changes))
    for name, value in changes.items():
        setattr(project, name, value)
    project.save(update_fields=list(changes))
    if changes.keys() & CONSENSUS_RULE:
        jobs.announce(project, CONSENSUS_RULE_CHANGED)
    if "agreement_metric" in changes:
        jobs.announce(project, AGREEMENT_METRIC_CHANGED)
