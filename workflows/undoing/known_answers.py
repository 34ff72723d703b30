"""Undoing an import of known answers."""

from judging.quality import known, sources
from judging.quality.standing import mark_everyone
from projects.access import Member
from projects.database import update_rows
from projects.models import Job
from qrelsmith.wording import count_of
from workflows.undoing.plans import Plan, later_footprints
from workflows.undoing.rewinding import rewind


def plan(by: Member, imported: Job) -> Plan:
    answers = {str(each.pk): each for each in by.project.known_answers.select_related("item")}
    footprints, steps = later_footprints(imported, [imported.kind]), imported.footprint.values
    now = {row: sources.values_of(each) for row, each in answers.items()}
    found = rewind(steps, [each.values for each in footprints], now)
    back, kept = found.restored, set(found.edited)
    for row, values in back.items():
        if "origin" in values:  # It was added, so it has no earlier grade or use.
            values = back[row] = {name: values[name] for name in {*values} & {"origin", "retired"}}
        if "use" in values and known.is_given_away(answers[row]):
            del values["use"]
            kept.add(row)
        if "grade" in found.edited.get(row, ()):
            values.pop("explanation", None)  # It would explain another grade.
    retired = sum("origin" in values for values in back.values())
    restored = sum(bool(values) for values in back.values()) - retired
    again = len(found.given_again)

    def carry_out() -> None:
        update_rows(footprints, ["values"])
        for row, values in back.items():
            known.change(answers[row], **values)
        mark_everyone(by.project)

    return Plan(
        carry_out,
        [
            retired and f"What it added is retired: {count_of(retired, 'known answer')}.",
            restored and f"What it changed is put back: {count_of(restored, 'known answer')}.",
            retired + restored and "Everyone is marked again, which can pause or free them.",
        ],
        ["What assessors answered, and the time that it took them."],
        [
            again and f"What a later import gave too is kept: {count_of(again, 'known answer')}.",
            kept and f"What was edited or shown in training since is kept: {len(kept):,}.",
        ],
    )
