"""What a person says of a file that cannot say it itself, and the question that asks for it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO, Any, Literal, TypedDict

from qrelsmith.errors import InputError

Plain = str | os.PathLike[str] | IO[bytes]
Subject = Literal["encoding", "sheet", "columns", "grades", "assessor", "control", "topic_ids"]


class Said(TypedDict, total=False):
    """`Hints` as the keyword arguments of a `read_*` function, and as JSON."""

    encoding: str
    sheet: str
    header: bool | None
    columns: Mapping[str, str | int]
    grades: Mapping[str, int]
    assessor: str
    control: str
    topic_ids: Mapping[str, str]


@dataclass(frozen=True)
class Hints:
    encoding: str = ""
    """Where it is not UTF-8."""
    sheet: str = ""
    header: bool | None = None
    """Whether a table's first row names its columns."""
    columns: Mapping[str, str | int] = field(default_factory=dict)
    """For a role, such as `query`: its column's or key's name, or its place from 1."""
    grades: Mapping[str, int] = field(default_factory=dict)
    """For labels that are words."""
    assessor: str = ""
    """For labels that name nobody."""
    control: str = ""
    """Which of a Label Studio task's results is the grade."""
    topic_ids: Mapping[str, str] = field(default_factory=dict)
    """From the file's id of a topic, or its query where it has none, to the id to read it as."""
    notes: list[str] = field(default_factory=list, compare=False, repr=False)
    """The way back: any layer of a reader may add what that person should check."""


@dataclass(frozen=True)
class Hinted:
    """A source that carries its hints to every layer of a reader."""

    source: Plain
    hints: Hints


def hints_of(source: Plain | Hinted) -> Hints:
    return source.hints if isinstance(source, Hinted) else Hints()


def hinted(source: Plain | Hinted, said: Said) -> Plain | Hinted:
    if not said:
        return source
    plain = source.source if isinstance(source, Hinted) else source
    return Hinted(plain, Hints(**{**vars(hints_of(source)), **said}))


class Unclear(InputError):
    """A refusal that one hint would end. `question` is plain JSON, from which a form is drawn.

    Beside `about`, it has: for a sheet or a control, `choices`; for columns, the first `rows`, the
    `roles` (each a `name`, and whether it is `required`) and a `guess` at `columns` and `header`;
    for grades, the `words`; for topic ids, a `guess` at the mapping.
    """

    def __init__(
        self,
        cause: str,
        *,
        about: Subject,
        file: str | None = None,
        line: int | None = None,
        **details: Any,
    ) -> None:
        super().__init__(cause, file=file, line=line)
        self.question = {"about": about, **details}
