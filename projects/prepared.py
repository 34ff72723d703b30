"""Queries that are built once and run often.

The ORM takes about a millisecond to build a query that SQLite answers in a hundredth of that,
and a judgment needs a dozen. PostgreSQL takes as long again to plan it, so there it is also a
prepared statement. Use this only on such a path.
"""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from itertools import count
from operator import itemgetter
from typing import Any, ParamSpec, TypeVar
from uuid import uuid4
from weakref import WeakSet

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, QuerySet, Value
from django.db.models.query import (  # type: ignore[attr-defined]
    FlatValuesListIterable,
    ModelIterable,
    ValuesListIterable,
    get_related_populators,
)
from django.db.models.sql import UpdateQuery

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Values = tuple[Any, ...]
Update = tuple[QuerySet[Any], dict[str, Any]]
"""Rows, and what `update` would be given."""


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
    def __init__(self, compiler: Any) -> None:
        self._sql, self._parameters = compiler.as_sql()
        self._definition = ""
        self._known_to: WeakSet[Any] = WeakSet()
        if compiler.connection.vendor == "postgresql":
            self._define(compiler.connection)

    def run(self, values: Values, *, gives_rows: bool = True) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        filled = [
            each.output_field.get_db_prep_value(values[each.place], connection)
            if isinstance(each, _Slot)
            else each
            for each in self._parameters
        ]
        with connection.cursor() as cursor:
            if self._definition and connection.connection not in self._known_to:
                cursor.execute(self._definition)
                self._known_to.add(connection.connection)
            cursor.execute(self._sql, filled)
            return list(cursor.fetchall()) if gives_rows else []

    def _define(self, connection: Any) -> None:
        """Constants are written out, or a plan for any arguments could use no partial index."""
        numbers = count(1)
        texts = tuple(
            f"${next(numbers)}::{each.type_on(connection)}"
            if isinstance(each, _Slot)
            else connection.ops.compose_sql("%s", [each])
            for each in self._parameters
        )
        name = f"prepared_{uuid4().hex}"
        self._definition = f"PREPARE {name} AS {self._sql % texts}"
        self._parameters = [each for each in self._parameters if isinstance(each, _Slot)]
        marks = ", ".join(["%s"] * len(self._parameters))
        self._sql = f"EXECUTE {name}({marks})" if marks else f"EXECUTE {name}"


def prepared(
    build: "Callable[Arguments, QuerySet[Any, Row]]",
) -> Callable[Arguments, list[Row]]:
    """Run `build` once, with stand-ins for its arguments, which must be plain values, not None.

    It may compare fields with them, but not look at them. A bool is the exception: it is passed
    as it is, so that it can choose the query's shape.
    """
    return _once_a_shape(build, _reading)  # type: ignore[no-any-return]


def prepared_update(build: Callable[Arguments, Update]) -> Callable[Arguments, object]:
    """The same for a change."""
    return _once_a_shape(build, _updating)  # type: ignore[no-any-return]


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


def _once_a_shape(build: Any, compile_: Callable[[Any], Callable[[Values], object]]) -> Any:
    compiled: dict[Values, Callable[[Values], object]] = {}

    @wraps(build)
    def run(*values: Any) -> object:
        shape = tuple(value if isinstance(value, bool) else type(value) for value in values)
        if shape not in compiled:
            slots = (v if isinstance(v, bool) else _Slot(n, v) for n, v in enumerate(values))
            compiled[shape] = compile_(build(*slots))
        return compiled[shape](values)

    return run


def _updating(built: Update) -> Callable[[Values], object]:
    rows, changes = built
    query: Any = rows.query.chain(UpdateQuery)
    query.add_update_values(changes)
    return partial(_Statement(query.get_compiler(DEFAULT_DB_ALIAS)).run, gives_rows=False)


def _reading(queryset: Any) -> Callable[[Values], list[Any]]:
    compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
    statement = _Statement(compiler)
    converters = compiler.get_converters([each[0] for each in compiler.select])
    makers: dict[type, Callable[[], Callable[[Any], Any]]] = {
        ModelIterable: lambda: _model_maker(compiler),
        ValuesListIterable: lambda: tuple,
        FlatValuesListIterable: lambda: itemgetter(0),
    }
    make = makers[queryset._iterable_class]()
    return lambda values: list(
        map(make, compiler.apply_converters(statement.run(values), converters))
    )


def _model_maker(compiler: Any) -> Callable[[Sequence[Any]], Any]:
    """What Django's own iterator works out again for each query."""
    model, places = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    own = slice(places[0], places[-1] + 1)
    names = [each[0].target.attname for each in compiler.select[own]]
    related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)

    def make(row: Sequence[Any]) -> Any:
        made = model.from_db(DEFAULT_DB_ALIAS, names, row[own])
        for each in related:
            each.populate(row, made)
        for name, place in compiler.annotation_col_map.items():
            setattr(made, name, row[place])
        return made

    return make
