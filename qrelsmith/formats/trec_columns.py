"""The white-space separated columns of TREC runs and qrels, a block of lines at a time."""

from collections.abc import Generator

import polars as pl

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.limits import MAX_TREC_BYTES, MIB
from qrelsmith.formats.pairs import first_row
from qrelsmith.formats.sources import Block, Content, Source, open_content
from qrelsmith.ranking import stretches

COLUMNS = {
    "run": ("topic", "Q0", "doc", "rank", "score", "tag"),
    "qrels": ("topic", "iteration", "doc", "grade"),
    "three-column run": ("topic", "doc", "rank"),
    "three-column qrels": ("topic", "doc", "grade"),
    "sampled qrels": ("topic", "iteration", "doc", "stratum", "grade"),
}
_BLOCK_BYTES = 8 * MIB
# These start like a comment, but stand in a row that was meant to count.
_SPREADSHEET_ERROR = r"^#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|SPILL|VALUE)!)$"


def read_columns(source: Source, name: str, kind: str) -> Generator[pl.DataFrame, None, None]:
    with open_content(source, name, limit=MAX_TREC_BYTES) as content:
        yield from split_columns(content, kind)


def split_columns(
    content: Content, kind: str, *, ignore_surplus: bool = False
) -> Generator[pl.DataFrame, None, None]:
    """Frames of the kind's columns as text, plus `line`. Blank lines and comments are left out."""
    name, at_start = content.name, True
    for block in content.blocks(_BLOCK_BYTES):
        frame = _split_regular(block, kind)
        if frame is None:
            frame = _split_irregular(block, kind, name, at_start, ignore_surplus)
        else:
            frame = _without_comments(frame, name)
        if frame.is_empty():
            continue
        if at_start and _is_quoted(frame["topic"][0], frame[COLUMNS[kind][1]][0], kind):
            cause = "the fields are in quotes, which would become part of the ids; save without"
            raise InputError(f"{cause} quoting", file=name, line=frame["line"][0])
        at_start = False
        yield frame
    if at_start:
        raise InputError(f"the {kind} file is empty", file=name)


def _is_quoted(topic: str, second: str, kind: str) -> bool:
    if COLUMNS[kind][1] == "doc":
        return all(len(each) > 2 and each[0] == each[-1] == '"' for each in (topic, second))
    return second in ('"Q0"', '"0"')


def _split_regular(block: Block, kind: str) -> pl.DataFrame | None:
    """The quick way, for the usual block that has one separator between fields and no more."""
    separator = " " if b" " in block.data else "\t"
    block = block._replace(data=block.data.replace(b"\t", b" ")) if separator == " " else block
    try:
        frame = _split(block, COLUMNS[kind], separator, truncate=False)
    except (pl.exceptions.ComputeError, pl.exceptions.SchemaError):
        return None
    return None if any(column.has_nulls() for column in frame) else frame


def _split_irregular(
    block: Block, kind: str, name: str, at_start: bool, ignore_surplus: bool
) -> pl.DataFrame:
    data = block.data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    data = data.replace(b" \n", b"\n").replace(b"\n ", b"\n").removeprefix(b" ")
    columns = COLUMNS[kind]
    frame = _split(block._replace(data=data), (*columns, "surplus"), " ", truncate=True)
    frame = _without_comments(frame.drop_nulls("topic"), name)
    too_wide = frame["surplus"].is_not_null() & (not ignore_surplus)
    if row := first_row(frame, frame[columns[-1]].is_null() | too_wide):
        text = data.split(b"\n")[row["line"] - block.first_line].decode()
        is_first = at_start and row["line"] == frame["line"][0]
        raise InputError(_wrong_width(text, kind, is_first), file=name, line=row["line"])
    return frame.drop("surplus")


def _split(
    block: Block, columns: tuple[str, ...], separator: str, *, truncate: bool
) -> pl.DataFrame:
    # Our own header fixes the width, and keeps Polars from taking the first id for the
    # signature of compressed data.
    return pl.read_csv(
        separator.join(columns).encode() + b"\n" + block.data,
        separator=separator,
        quote_char=None,
        infer_schema=False,
        truncate_ragged_lines=truncate,
        row_index_name="line",
        row_index_offset=block.first_line,
    )


def _without_comments(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    if not stretches(frame["topic"])[0].str.starts_with("#").any():
        return frame
    if row := first_row(frame, frame["topic"].str.contains(_SPREADSHEET_ERROR)):
        cause = f"the topic id {quoted(row['topic'])} is a spreadsheet's error value"
        raise InputError(cause, file=name, line=row["line"])
    return frame.filter(~frame["topic"].str.starts_with("#"))


def _wrong_width(text: str, kind: str, is_first: bool) -> str:
    columns, found = COLUMNS[kind], text.count(" ") + 1
    cause = (
        f"{len(columns)} columns expected in a {kind} file ({' '.join(columns)}), "
        f"but found {found}: {quoted(text)}"
    )
    other = "qrels" if kind == "run" else "run"
    if is_first and found == len(COLUMNS[other]):
        return f"{cause}. That fits a {other} file; if you gave both, the two files look swapped"
    if found == 1 and ("," in text or ";" in text):
        return f"{cause}. Separate the columns with spaces or tabs"
    return cause
