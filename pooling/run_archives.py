"""Taking the runs out of a zip or a tar, so that each is a submission of its own."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO, NamedTuple, cast

from django.core.files import File

from qrelsmith.errors import InputError
from qrelsmith.formats.archives import is_archive, members
from qrelsmith.wording import count_of


class Sent(NamedTuple):
    file: "File[Any]"
    fault: str = ""
    """For an archive that could not be read to its end. It gets a receipt of its own."""


def runs_in(file: "File[Any]") -> Iterator[Sent]:
    """The file itself, unless it is an archive. Each is open until the next is taken."""
    raw, taken = cast(BinaryIO, file.file), 0
    if not is_archive(raw):
        yield Sent(file)
        return
    try:
        for path, content in members(raw, name=file.name):
            yield Sent(File(content, path))
            taken += 1
    except InputError as error:
        before = f". Submitted before the fault: {count_of(taken, 'file')}" * bool(taken)
        yield Sent(file, f"{error}{before}")


def holds_several(file: "File[Any]") -> bool:
    return len(list(islice(runs_in(file), 2))) > 1
