"""Undoing an import of wordings."""

from projects import wordings
from projects.access import Member
from projects.database import update_rows
from projects.models import Job
from projects.models.collection import Wording
from qrelsmith.wording import count_of
from workflows.undoing.plans import Plan, later_footprints
from workflows.undoing.rewinding import rewind


def plan(by: Member, imported: Job) -> Plan:
    here = {str(each.pk): each for each in by.project.wordings.all()}
    footprints = later_footprints(imported, [imported.kind])
    now = {row: {"query": each.query} for row, each in here.items()}
    found = rewind(imported.footprint.values, [each.values for each in footprints], now)
    earlier = {row: values["query"] for row, values in found.restored.items()}
    going = [here[row] for row, query in earlier.items() if query is None]
    back = [
        Wording(pk=int(row), query=query) for row, query in earlier.items() if query is not None
    ]
    removal = wordings.consequences_of_removing(by, going)
    again, edited = len(found.given_again), len(found.edited)

    def carry_out() -> None:
        update_rows(footprints, ["values"])
        update_rows(back, ["query"])
        wordings.remove_wordings(by, going)

    return Plan(
        carry_out,
        [
            *(removal.changes if going else ()),
            back and f"The earlier query comes back for {count_of(len(back), 'wording')}.",
        ],
        removal.stays,
        [
            again and f"What a later import gave too is kept: {count_of(again, 'wording')}.",
            edited and f"What has been edited since is kept: {count_of(edited, 'wording')}.",
        ],
    )
