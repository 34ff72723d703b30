"""What an imported label adds to what its assessor has said before."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from judging.models import Judgment
from pooling.items import Key

Pair = tuple[int, int]
"""An item and an assessor."""


class Label(NamedTuple):
    key: Key
    assessor_id: int
    grade: int
    comment: str
    seconds: float | None
    time: datetime | None


class Said(NamedTuple):
    grade: int
    comment: str
    seconds: float | None
    created: datetime
    upload: int

    def agrees_with(self, label: Label) -> bool:
        return label.grade == self.grade and label.comment in ("", self.comment)


@dataclass
class Stored:
    time: datetime | None
    history: list[Said] = field(default_factory=list)

    @property
    def latest(self) -> Said:
        return self.history[-1]

    def said_earlier(self, label: Label) -> int | None:
        """The upload that gave this label, if it has since been corrected."""
        is_dated_later = label.time is not None and label.time > self.latest.created
        if is_dated_later or self.latest.agrees_with(label):
            return None
        return next((said.upload for said in self.history if said.agrees_with(label)), None)


def stored_for(item_ids: list[int]) -> dict[Pair, Stored]:
    """The imported labels that stand on these items."""
    found: dict[Pair, Stored] = {}
    given = Judgment.objects.filter(assignment__item__in=item_ids, withdrawn=False).order_by("pk")
    paths = (f"assignment__{name}" for name in ("item_id", "assessor_id", "answered"))
    for item, by, time, *rest in given.values_list(*paths, *Said._fields):
        if (said := Said(*rest)).upload:
            found.setdefault((item, by), Stored(time)).history.append(said)
    return found


def change_by(label: Label, stored: Stored) -> Label | None:
    """What a label adds to the one that is here, if anything. The same seconds are paid once."""
    timings = {said.seconds for said in stored.history} - {None}
    adds_timing = (label.seconds is not None and not timings) or (label.time and not stored.time)
    if stored.latest.agrees_with(label) and not adds_timing:
        return None
    seconds = None if label.seconds in timings else label.seconds
    return label._replace(comment=label.comment or stored.latest.comment, seconds=seconds)
