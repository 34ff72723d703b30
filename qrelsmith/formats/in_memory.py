"""Nested dicts, named tuples and frames, as the rows that a file would have given."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeGuard

import polars as pl

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.pairs import Origin
from qrelsmith.formats.roles import Role

_STRATUM = Role("stratum", ("stratum",))


def is_frame(value: object) -> bool:
    # Whoever holds a pandas frame has imported pandas, so we never need to.
    pandas = sys.modules.get("pandas")
    return isinstance(value, pl.DataFrame | pl.LazyFrame) or (
        pandas is not None and isinstance(value, pandas.DataFrame)
    )


def is_named_tuple(value: object) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_fields")


def may_be_named_tuples(value: object) -> TypeGuard[Iterable[Any]]:
    """As ir_measures and ir_datasets give them. An iterator cannot be looked into."""
    if isinstance(value, list | tuple):
        return bool(value) and is_named_tuple(value[0])
    return isinstance(value, Iterator)


def read_rows(value: object, roles: Sequence[Role], name: str) -> tuple[pl.DataFrame, Origin]:
    """A column for each role, plus `line`. The last role is a number, and the others are ids.

    A dict is nested in the order of the roles.
    """
    columns: Sequence[pl.Series | list[Any]]
    if isinstance(value, Mapping):
        origin, columns = Origin(name, "entry"), _flatten(value, roles, name)
    elif is_frame(value):
        frame = value.collect() if isinstance(value, pl.LazyFrame) else value
        origin, columns = Origin(name, "row"), [_column(frame, role, name) for role in roles]
    elif may_be_named_tuples(value):
        origin, columns = Origin(name, "row"), _fields(list(value), roles, name)
    else:
        cause = f"expected a path, a frame or {_shape(roles)}, not {type(value).__name__}"
        raise InputError(cause, file=name)
    if len(columns[0]) == 0:
        raise InputError("it is empty", file=name)
    ids = [_ids(column, role, origin) for column, role in zip(columns, roles[:-1], strict=False)]
    rows = pl.DataFrame([*ids, _numbers(columns[-1]).alias(roles[-1].name)])
    return rows.with_row_index("line", offset=1), origin


def read_strata(value: Any, origin: Origin) -> pl.Series | None:
    """The `stratum` column of a frame that has one."""
    frame = value.collect() if isinstance(value, pl.LazyFrame) else value
    if not is_frame(frame) or not _STRATUM.find(map(str, frame.columns)):
        return None
    strata = _ids(_column(frame, _STRATUM, origin.name), _STRATUM, origin)
    if (blank := (strata == "").arg_true()).len():
        raise origin.error("the stratum is missing", blank[0] + 1)
    return strata


def _shape(roles: Sequence[Role]) -> str:
    shape = roles[-1].name
    for role in reversed(roles[:-1]):
        shape = f"{{{role.name}: {shape}}}"
    return shape


def _flatten(nested: Mapping[Any, Any], roles: Sequence[Role], name: str) -> list[list[Any]]:
    columns: list[list[Any]] = [[] for _ in roles]

    def descend(level: object, keys: tuple[object, ...]) -> None:
        if not isinstance(level, Mapping):
            cause = f"expected {_shape(roles)}, but {quoted(keys[-1])} holds {quoted(level)}"
            raise InputError(cause, file=name)
        if len(keys) < len(roles) - 2:
            for key, inner in level.items():
                descend(inner, (*keys, key))
            return
        for column, key in zip(columns, keys, strict=False):
            column.extend([key] * len(level))
        columns[-2].extend(level)
        columns[-1].extend(level.values())

    descend(nested, ())
    return columns


def _fields(rows: list[Any], roles: Sequence[Role], name: str) -> list[list[Any]]:
    if not rows:
        raise InputError("it is empty; a generator can be read only once", file=name)
    if not all(is_named_tuple(row) and row._fields == rows[0]._fields for row in rows):
        raise InputError("expected named tuples that all have the same fields", file=name)
    labels = (_label(rows[0]._fields, role, name, "each tuple") for role in roles)
    return [[getattr(row, label) for row in rows] for label in labels]


def _label(given: Sequence[object], role: Role, name: str, holder: str) -> str:
    labels = [label for label in given if isinstance(label, str)]
    found = role.find(labels)
    if not found:
        raise InputError(role.missing_from(map(str, given), holder), file=name)
    if len(found) > 1 or labels.count(found[0]) > 1:
        names = " and ".join(quoted(label) for label in labels if label in found)
        raise InputError(f"{names} could each be the {role.name}; keep one", file=name)
    return found[0]


def _column(frame: Any, role: Role, name: str) -> pl.Series | list[Any]:
    column = frame[_label(list(frame.columns), role, name, "the frame")]
    if isinstance(column, pl.Series):
        return column
    # Polars' own conversion needs pyarrow for text.
    return list(column.astype(object).where(column.notna(), None))


def _ids(column: pl.Series | list[Any], role: Role, origin: Origin) -> pl.Series:
    if isinstance(column, pl.Series):
        if column.dtype.is_integer() or column.dtype in (pl.String, pl.Categorical, pl.Enum):
            return column.cast(pl.String).fill_null("").alias(role.name)
        column = column.to_list()
    if kinds := {kind for kind in set(map(type, column)) if not _can_be_id(kind)}:
        position, value = next(each for each in enumerate(column, 1) if type(each[1]) in kinds)
        cause = f"the {role.name} {quoted(value)} is neither text nor an integer; read ids as text"
        raise origin.error(cause, position)
    return pl.Series(role.name, ["" if each is None else str(each) for each in column], pl.String)


def _can_be_id(kind: type) -> bool:
    return kind is not bool and issubclass(kind, str | Integral | None)


def _numbers(column: pl.Series | list[Any]) -> pl.Series:
    """Floats, or else text, which is then held to the same rules as a file's."""
    if isinstance(column, pl.Series):
        if column.dtype.is_numeric():
            return column.cast(pl.Float64)
        column = column.to_list()
    if set(map(type, column)) == {float}:
        return pl.Series(column, dtype=pl.Float64)
    texts = [None if each is None else str(each).strip() or None for each in column]
    return pl.Series(texts, dtype=pl.String)
