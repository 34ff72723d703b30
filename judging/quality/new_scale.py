"""What a change of scale does to known answers, and to the settings that need them."""

from judging.models.quality import QualityPolicy, Use
from judging.quality import known
from judging.quality.accuracy import marker_for
from judging.quality.standing import mark_everyone
from projects import audit
from projects.models import Project, Rubric, User
from qrelsmith.wording import count_of

_SWITCHES = {
    Use.TRAINING: ("training", False),
    Use.QUALIFYING: ("qualifying_items", 0),
    Use.CHECK: ("check_rate", 0),
}


def turned_on(project: Project) -> list[str]:
    policy = marker_for(project).policy
    return [use.label.lower() for use, (name, _) in _SWITCHES.items() if getattr(policy, name)]


def follow(project: Project, old: Rubric, by: User | None) -> list[str]:
    """Once the new scale is in force. Returns what the owner must be told."""
    notes = []
    if carried := _carry(project, old):
        notes.append(
            f"Carried over by the mapping: {count_of(carried, 'known answer')}. Their "
            "explanations may quote the old grades, so they are left behind."
        )
    if off := _turn_off_what_has_no_answers(project, by):
        notes.append(
            f"Turned off until there are known answers on the new scale: {', '.join(off)}. "
            "Add some on the Quality page."
        )
    return notes


def _carry(project: Project, old: Rubric) -> int:
    """Whoever has met a pair, on any scale, is not tested on it again: see `eligible`."""
    if not (grades := dict(marker_for(project).rubric.mapping or [])):
        return 0
    on_old = project.known_answers.filter(retired=False, item__rubric=old).select_related("item")
    for use in Use:
        answers = [
            known.NewAnswer(
                known.place_of(each.item),
                grades[each.grade],
                unit_id=each.item.unit_id,
                chunk_number=each.item.chunk_number,
                chunk_count=each.item.chunk_count,
            )
            for each in on_old.filter(use=use).order_by("pk")
        ]
        if answers:
            known.add(project, answers, use=use, origin="the earlier scale, by its mapping")
    return on_old.count()


def _turn_off_what_has_no_answers(project: Project, by: User | None) -> list[str]:
    marker = marker_for(project)
    lacking = [
        use
        for use, (name, _) in _SWITCHES.items()
        if getattr(marker.policy, name) and not marker.in_force.filter(use=use).exists()
    ]
    if changes := dict(_SWITCHES[use] for use in lacking):
        QualityPolicy.objects.filter(project=project).update(**changes)
        detail = audit.changes(vars(marker.policy), changes)
        audit.record(project, by, "quality settings changed", **detail)
        mark_everyone(project)
    return [use.label.lower() for use in lacking]
