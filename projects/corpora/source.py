"""What a corpus can do, wherever it is."""

from collections.abc import Callable, Collection, Iterator
from typing import Protocol

from projects.errors import Conflict
from qrelsmith.formats.documents import Document

Progress = Callable[[float], None]


class Unavailable(Conflict):
    """Why a corpus cannot be read. Owners see it, so it never has the path on the server."""

    def __init__(self, name: str, cause: str) -> None:
        self.why = cause.rstrip(".")
        super().__init__(f"The corpus {name} cannot be read: {self.why}.")


class Source(Protocol):
    """Making one is quick. That, and each method, may raise `Unavailable`."""

    version: str
    """It changes whenever the documents may have."""

    def try_out(self) -> None:
        """As much of a check as a request can wait for."""

    def has(self, docs: Collection[str]) -> set[str] | None:
        """Those that it holds, or None if only a job could find out."""

    def prepare(self, progress: Progress) -> None:
        """Call it in a job, before `documents`. The first time can take long."""

    def documents(self, docs: Collection[str]) -> Iterator[Document]: ...
