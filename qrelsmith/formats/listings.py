"""What a zip or a tar says that it holds, read in bounded memory."""

import gzip
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, Any, NamedTuple, cast

from qrelsmith.errors import InputError
from qrelsmith.formats.limits import MAX_TREC_BYTES, MIB

MAX_LISTING_BYTES = 8 * MIB

# The standard library lets all of these out of a damaged archive.
DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError),
    *(ValueError, IndexError, OverflowError, NotImplementedError, RecursionError),
)


class Entry(NamedTuple):
    name: str
    size: int
    fault: str | None
    open: Callable[[], Any]


class _Metered:
    """A file that gives out only so much while it is listed, since a listing is held in memory."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable
        self.allowance: float = MAX_LISTING_BYTES

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(int(min(size if size >= 0 else MIB, self.allowance + 1)))
        self.allowance -= len(data)
        if self.allowance < 0:
            limit = f"{MAX_LISTING_BYTES // MIB} MiB"
            cause = f"the archive's list of files is larger than the limit of {limit}"
            raise InputError(cause, file=self._name)
        return data


def zip_entries(file: IO[bytes], name: str, stack: ExitStack) -> Iterator[Entry]:
    # A zip is read from its end, which in a gzipped one takes unpacking all of it.
    if isinstance(file, gzip.GzipFile) and file.seek(MAX_TREC_BYTES + 1) > MAX_TREC_BYTES:
        cause = f"the gzipped zip is larger than the limit of {MAX_TREC_BYTES // MIB:,} MiB"
        raise InputError(cause, file=name)
    metered = _Metered(file, name)
    archive = stack.enter_context(zipfile.ZipFile(cast(IO[bytes], metered)))
    metered.allowance = float("inf")
    for each in archive.infolist():
        fault = None
        if each.flag_bits & 1:
            fault = "is locked with a password"
        elif stat.S_ISLNK(each.external_attr >> 16):
            fault = "is a link, not a file"
        # Python unpacks the other methods without a bound on memory.
        elif each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            fault = "is not packed with deflate, zip's usual method"
        if not each.filename.endswith(("/", "\\")):
            yield Entry(each.filename, each.file_size, fault, partial(archive.open, each))


def tar_entries(file: IO[bytes], name: str, stack: ExitStack) -> Iterator[Entry]:
    metered = _Metered(file, name)
    archive = stack.enter_context(tarfile.open(fileobj=cast(IO[bytes], metered), mode="r:"))  # noqa: SIM115
    for each in archive:
        if each.size < 0:
            raise tarfile.ReadError
        if not each.isdir():
            fault = None if each.isfile() else "is a link or a device, not a file"
            yield Entry(each.name, each.size, fault, partial(archive.extractfile, each))
    # tarfile takes a damaged or missing header for the end, which would lose the files after it.
    metered.seek(archive.offset)
    if metered.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError
    # Only at its end does gzip find out whether the data was sound.
    metered.seek(archive.offset + MIB)
    metered.allowance = float("inf")
