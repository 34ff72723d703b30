"""Finding the first rows of a big table without reading all of it.

A filter that leaves few rows is answered from its own index, and those rows are sorted. Otherwise
matches are plentiful, so the table is read in the list's order until there are enough. SQLite has
no statistics, and cannot make that choice itself.
"""

import json
from collections.abc import Iterable
from typing import Any

from django.db import connection
from django.db.models import BooleanField, Func, Q, QuerySet
from django.db.models.expressions import RawSQL

FEW = 10_000


def few(rows: QuerySet[Any]) -> list[int] | None:
    """Their keys, or None if there are many."""
    keys = list(rows.order_by().values_list("pk", flat=True)[: FEW + 1])
    return keys if len(keys) <= FEW else None


def fewest(found: Iterable[list[int] | None]) -> list[int] | None:
    return min((keys for keys in found if keys is not None), key=len, default=None)


def listed(keys: list[int]) -> RawSQL | list[int]:
    """For `__in`. To bind thousands of keys one by one would take longer than the query."""
    return RawSQL(",".join(f"{key:d}" for key in keys), []) if keys else []


def texts_listed(texts: list[str]) -> RawSQL:
    """As `listed`, for ids."""
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(texts, ensure_ascii=False)])
    return RawSQL("SELECT unnest(%s::text[])", [texts])


def tested(*conditions: Q) -> Q:
    """All of them, tested in this order on each row that is reached in another way."""
    together = Q(*filter(None, conditions))
    return Q(_Tested(together)) if together else together


class _Tested(Func):
    template = "(%(expressions)s)"
    output_field = BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **more: Any) -> Any:
        # No index serves a CASE, and it stops at the first condition that fails.
        return self.as_sql(compiler, connection, template="CASE WHEN %(expressions)s THEN 1 END")
