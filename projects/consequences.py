"""What a change would do, told before it is made."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Consequences:
    """Whole sentences, with the present counts."""

    changes: list[str]
    stays: list[str]

    @classmethod
    def of(cls, changes: Iterable[object], stays: Iterable[object] = ()) -> "Consequences":
        """Whatever is false is left out, so that `count and f"..."` can be listed."""
        return cls([str(each) for each in changes if each], [str(each) for each in stays if each])
