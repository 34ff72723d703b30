"""Topic ids that two files spell differently, as `051` and `51`, or `MB001` and `1`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from qrelsmith.wording import some_of

_PADDING = re.compile(r"(?<![0-9])0+(?=[0-9])")
# A number that went through a column of floats.
_FRACTION = re.compile(r"^([0-9]+)\.0$")
_NUMBER = re.compile(r"(?:[^0-9]|[^0-9].*[^0-9])?([0-9]+)[^0-9]*")
# With fewer, two lists are too often of one length by chance.
_FEWEST_COUNTED = 10


def guess_mapping(theirs: Iterable[str], ours: Iterable[str]) -> dict[str, str]:
    """From each of their ids that we lack to the one of ours that it seems to be.

    It is for a person to confirm. An id that could be two topics is left out.
    """
    theirs, ours = set(theirs), set(ours)
    mapping = _paired(theirs, ours, _unpadded)
    if not mapping and theirs.isdisjoint(ours):
        # A number alone is weak evidence: one side must have nothing else, and most must match.
        mapping = {
            their: our
            for their, our in _paired(theirs, ours, _number).items()
            if _unpadded(their).isdigit() or _unpadded(our).isdigit()
        }
        if 2 * len(mapping) < min(len(theirs), len(ours)):
            return {}
    return {their: our for their, our in sorted(mapping.items()) if their != our}


def by_position(theirs: Iterable[str], ours: Iterable[str]) -> dict[str, str]:
    """Where one side counts the other's topics from 1, as Cranfield's qrels do.

    Many ids are then on both sides, and mean different topics. It is for a person to confirm.
    """
    sides = set(theirs), set(ours)
    counted = {str(number) for number in range(1, len(sides[0]) + 1)}
    if counted not in sides or len(sides[0]) != len(sides[1]) or len(counted) < _FEWEST_COUNTED:
        return {}
    if sides[0].isdisjoint(sides[1]) or not all(
        topic.isdecimal() for side in sides for topic in side
    ):
        return {}
    numbers = [int(topic) for side in sides if side != counted for topic in side]
    if numbers and min(numbers) > 1 and max(numbers) - min(numbers) < len(numbers):
        return {}  # A later stretch of the same numbering, such as 26 to 75.
    pairs = zip(*(sorted(side, key=int) for side in sides), strict=True)
    return {their: our for their, our in pairs if their != our}


def some_pairs(mapping: Mapping[str, str]) -> str:
    """A mapping as it reads in a sentence."""
    return some_of([f"{their} as {our}" for their, our in mapping.items()], 3)


def _paired(theirs: set[str], ours: set[str], key: Callable[[str], str]) -> dict[str, str]:
    groups: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, ids in enumerate((theirs, ours)):
        for topic in ids:
            groups[key(topic)][side].append(topic)
    groups.pop("", None)
    return {one[0]: other[0] for one, other in groups.values() if len(one) == len(other) == 1}


def _unpadded(topic: str) -> str:
    return _PADDING.sub("", _FRACTION.sub(r"\1", topic)).casefold()


def _number(topic: str) -> str:
    found = _NUMBER.fullmatch(_unpadded(topic))
    return found[1] if found else ""
