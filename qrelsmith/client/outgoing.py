"""Paths, frames and dicts, as the files that the server reads."""

import io
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast

import polars as pl

from qrelsmith.errors import InputError
from qrelsmith.formats.in_memory import is_frame, is_named_tuple
from qrelsmith.inputs import GivenRun, is_file

Named = tuple[str, IO[bytes]]


@contextmanager
def as_file(value: Any, kind: str, text_key: str = "") -> Iterator[Named]:
    """A dict holds each id's text, which gets the key `text_key`."""
    if isinstance(value, str | os.PathLike):
        try:
            file = Path(value).expanduser().open("rb")
        except OSError as error:
            raise InputError(f"cannot be read ({error.strerror})", file=str(value)) from None
        with file:
            yield Path(value).name, file
    elif isinstance(value, io.TextIOBase):
        raise InputError("open the file in binary mode", file=kind)
    else:
        # An open file is copied too: its length must be known, and it may be a pipe or packed.
        with TemporaryFile() as copy:
            if is_file(value):
                shutil.copyfileobj(cast(IO[bytes], value), copy)
                name = Path(str(getattr(value, "name", kind))).name
            else:
                for record in records_of(value, kind, text_key):
                    copy.write(json.dumps(record, default=plain).encode() + b"\n")
                name = f"{kind}.jsonl"
            copy.seek(0)
            yield name, copy


def run_file(run: GivenRun) -> Any:
    """What `as_file` takes. Another program's scores are written out in full."""
    if is_file(run.run):
        return run.run
    tag = re.sub(r"\s+", "_", run.name)
    lines = run.load().ranking.select(
        "topic", pl.lit("Q0"), "doc", "rank", "score", tag=pl.lit(tag)
    )
    text = lines.write_csv(separator=" ", include_header=False, quote_style="never")
    return io.BytesIO(text.encode())


def records_of(value: Any, kind: str, text_key: str) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, pl.DataFrame | pl.LazyFrame):
        yield from value.lazy().fill_nan(None).collect().iter_rows(named=True)
    elif is_frame(value):
        # An index with a name holds the ids.
        frame = value.reset_index() if set(value.index.names) - {None, *value.columns} else value
        yield from frame.astype(object).where(frame.notna(), None).to_dict("records")
    elif isinstance(value, Mapping) and text_key:
        for key, each in value.items():
            yield {**each, "id": key} if isinstance(each, Mapping) else {"id": key, text_key: each}
    elif isinstance(value, Iterable) and not isinstance(value, bytes | Mapping):
        for each in value:
            if is_named_tuple(each):
                yield each._asdict()
            elif isinstance(each, Mapping):
                yield dict(each)
            elif isinstance(each, str) and kind == "topics":
                yield {text_key: each}
            else:
                raise InputError(f"expected dicts, not {type(each).__name__}", file=kind)
    else:
        raise InputError(f"expected a path or a frame, not {type(value).__name__}", file=kind)


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays, and dates."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
