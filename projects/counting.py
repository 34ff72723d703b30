"""Lists that are counted only so far, since a full count would read every row."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet

COUNTED = 1000
FURTHEST = 2**31

Key = TypeVar("Key")


class Counted(ABC, Generic[Key]):
    """Its length is exact up to `reach`. One more than that means that there are more."""

    def __init__(self) -> None:
        self.reach = COUNTED

    @abstractmethod
    def first_keys(self, most: int) -> list[Key]: ...

    @abstractmethod
    def load(self, keys: list[Key]) -> list[Any]: ...

    def reach_to(self, rows: int) -> None:
        if min(rows, FURTHEST) > self.reach:
            self.reach = min(rows, FURTHEST)
            vars(self).pop("_keys", None)

    @property
    def has_more(self) -> bool:
        return len(self) > self.reach

    @property
    def in_words(self) -> str:
        return f"more than {self.reach:,}" if self.has_more else f"{len(self):,}"

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, part: slice) -> list[Any]:
        return self.load(self._keys[part])

    @cached_property
    def _keys(self) -> list[Key]:
        return self.first_keys(self.reach + 1)


class Matches(Counted[int]):
    """The rows of one or more ordered queries of a table, one after the other."""

    def __init__(self, *parts: QuerySet[Any]) -> None:
        super().__init__()
        self._parts = parts

    def first_keys(self, most: int) -> list[int]:
        return [pk for rows in self._parts for pk in rows.values_list("pk", flat=True)[:most]][
            :most
        ]

    def load(self, keys: list[int]) -> list[Any]:
        found = self._parts[0].model.objects.in_bulk(keys)
        return [found[key] for key in keys if key in found]
