"""The ids that an archive's rows get here. No other can be reached from it."""

import hashlib
import secrets
from array import array
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from typing import Any
from uuid import UUID

import numpy as np

from workflows.archiving.last_ids import reserve
from workflows.moving.tables import Table

_RESERVED_AT_ONCE = 50_000


class RowIds:
    """New ids keep the order of the old, since much goes by which row came first."""

    def __init__(self) -> None:
        self._old: dict[Table, array[int]] = defaultdict(lambda: array("q"))
        self._new: dict[Table, array[int]] = defaultdict(lambda: array("q"))
        self._gone: dict[tuple[Table, int], int] = {}

    def note(self, model: Table, ids: list[int]) -> None:
        known = self._old[model]
        ascending = [*known[-1:], *ids]
        if ascending != sorted(set(ascending)):
            raise ValueError("its rows are out of order")
        known.extend(ids)

    def reserve(self) -> None:
        for model, old in self._old.items():
            while lacking := min(len(old) - len(self._new[model]), _RESERVED_AT_ONCE):
                self._new[model].extend(reserve(model._meta.db_table, lacking))

    def give(self, model: Table, new_by_old: dict[int, int]) -> None:
        old = self._old[model] = array("q", sorted(new_by_old))
        self._new[model] = array("q", map(new_by_old.__getitem__, old))

    def of(self, model: Table, old: int) -> int:
        if (new := self._find(model, old)) is None:
            raise ValueError(f"it points to row {old} of {model._meta.db_table}, which is missing")
        return new

    def mentioned(self, model: Table, old: int) -> int:
        """A mention can outlive its row. It then gets a negative id, which no row ever has."""
        new = self._find(model, old)
        return new or self._gone.setdefault((model, old), -len(self._gone) - 1)

    def _find(self, model: Table, old: int) -> int | None:
        known = self._old[model]
        place = bisect_left(known, old)
        return self._new[model][place] if place < len(known) and known[place] == old else None


class PublicIds:
    """They stay, so that receipts and links hold. If any is in use here, all are renewed."""

    def __init__(self) -> None:
        self.clash = False
        self._salt = secrets.token_bytes(16)
        self._hashes = array("q")  # A tenth of the memory of a set.

    def note(self, ids: list[str]) -> None:
        self._hashes.extend(map(hash, ids))

    def of(self, old: str) -> str:
        """In and out as bare hexadecimal digits."""
        if not self.clash:
            return old
        digest = hashlib.blake2b(old.encode(), key=self._salt, digest_size=16).digest()
        return UUID(bytes=digest, version=4).hex

    def within(self, value: Any) -> Any:
        """JSON, with each text that is one of these ids renewed. A document's id may look alike."""
        match value:
            case dict():
                return {key: self.within(inner) for key, inner in value.items()}
            case list():
                return [self.within(inner) for inner in value]
            case str() if self.clash and len(value) == 36 and self._has(value.replace("-", "")):
                return str(UUID(self.of(value.replace("-", ""))))
        return value

    def _has(self, digits: str) -> bool:
        place = bisect_left(self._sorted, hash(digits))
        return hash(digits) in self._sorted[place : place + 1]

    @cached_property
    def _sorted(self) -> "array[int]":
        np.asarray(self._hashes).sort()  # In place.
        return self._hashes
