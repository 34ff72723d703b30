"""Queries that are built once and run often.

The ORM takes about a millisecond to build a query that SQLite answers in a hundredth of that,
and a judgment needs a dozen. PostgreSQL takes as long again to plan it, so there it is also a
prepared statement. Use this only on such a path.
"""

from collections.abc import Callable, Sequence
from copy import copy
from functools import wraps
from itertools import count
from typing import Any, ParamSpec, TypeVar
from uuid import uuid4
from weakref import WeakSet

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, QuerySet, Value

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class _Slot(Expression):
    """Stands for an argument, and stays among the compiled parameters to be replaced."""

    def __init__(self, place: int, example: object) -> None:
        super().__init__(Value(example).output_field)
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]

    def type_on(self, connection: Any) -> str:
        field: Any = self.output_field
        named: str = field.cast_db_type(connection)
        return "bigint" if named == "integer" else named


class _Statement:
    """Constants are written out, or a plan for any arguments could use no partial index."""

    def __init__(self, connection: Any, sql: str, parameters: Sequence[Any]) -> None:
        self.slots = [each for each in parameters if isinstance(each, _Slot)]
        numbers = count(1)
        texts = tuple(
            f"${next(numbers)}::{each.type_on(connection)}"
            if isinstance(each, _Slot)
            else connection.ops.compose_sql("%s", [each])
            for each in parameters
        )
        name = f"prepared_{uuid4().hex}"
        self._definition = f"PREPARE {name} AS {sql % texts}"
        arguments = f"({', '.join(['%s'] * len(self.slots))})" if self.slots else ""
        self.call = f"EXECUTE {name}{arguments}"
        self._known_to: WeakSet[Any] = WeakSet()

    def prepare(self, connection: Any) -> None:
        connection.close_if_health_check_failed()
        if connection.connection is None or connection.connection not in self._known_to:
            with connection.cursor() as cursor:
                cursor.execute(self._definition)
            self._known_to.add(connection.connection)


def prepared(
    build: "Callable[Arguments, QuerySet[Any, Row]]",
) -> Callable[Arguments, list[Row]]:
    """Run `build` once, with stand-ins for its arguments, which must be plain values, not None.

    It may compare fields with them, but not look at them. A bool is the exception: it is passed
    as it is, so that it can choose the query's shape.
    """
    compiled: dict[tuple[object, ...], Callable[[tuple[Any, ...]], list[Row]]] = {}

    @wraps(build)
    def run(*values: Any) -> list[Row]:
        shape = tuple(value if isinstance(value, bool) else type(value) for value in values)
        if shape not in compiled:
            slots = (v if isinstance(v, bool) else _Slot(n, v) for n, v in enumerate(values))
            compiled[shape] = _compile(build(*slots))  # type: ignore[arg-type, call-arg]
        return compiled[shape](values)

    return run  # type: ignore[return-value]


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


def _compile(queryset: "QuerySet[Any, Row]") -> Callable[[tuple[Any, ...]], list[Row]]:
    compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    statement = None
    if compiler.connection.vendor == "postgresql":
        statement = _Statement(compiler.connection, sql, parameters)
        sql, parameters = statement.call, statement.slots

    def run(values: tuple[Any, ...]) -> list[Row]:
        connection = connections[DEFAULT_DB_ALIAS]
        if statement:
            statement.prepare(connection)
        filled = [
            each.output_field.get_db_prep_value(values[each.place], connection)
            if isinstance(each, _Slot)
            else each
            for each in parameters
        ]
        # Django's own iterator still turns the rows into models, as for any query.
        bound: Any = copy(compiler)
        bound.connection, bound.as_sql = connection, lambda: (sql, filled)
        rows: Any = queryset.all()
        rows.query.get_compiler = lambda *_, **__: bound
        return list(rows)

    return run
