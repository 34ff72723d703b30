"""Taking one import's steps out of a series, as if it had never been made."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from projects.footprints import Steps, Values


@dataclass
class Rewound:
    restored: dict[str, Values] = field(default_factory=lambda: defaultdict(dict))
    """By row, the values that come back."""
    edited: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By row, the fields that someone has changed by hand since."""
    given_again: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By row, the fields that a later import gave too."""


def rewind(steps: Steps, later: Sequence[Steps], now: Mapping[str, Values]) -> Rewound:
    """Where a later import gave a field, its step is changed in place to start where ours did.

    So undoing that one too never brings back a value of the import that is undone now.
    """
    found = Rewound()
    for row in steps.keys() & now.keys():
        for name, (before, after) in steps[row].items():
            if before == after:
                continue
            following = next((each[row][name] for each in later if name in each.get(row, ())), None)
            if following is not None:
                found.given_again[row].add(name)
                if following[0] == after:
                    following[0] = before
            elif now[row].get(name) == after:
                found.restored[row][name] = before
            else:
                found.edited[row].add(name)
    return found
