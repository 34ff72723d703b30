"""Qrels and other tables as files that keep every id and grade."""

import io
from collections.abc import Callable

import polars as pl

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.qrels import format_qrels

# What a spreadsheet may run as a formula. Python and Polars read this pattern alike.
FORMULA = r"^(?:[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])"


def write_qrels(frame: pl.DataFrame, format: str) -> bytes:
    """Topic, doc and grade in one of `QRELS_FORMATS`. Equal qrels have equal bytes."""
    if format not in _WRITERS:
        known = ", ".join(QRELS_FORMATS)
        raise InputError(f"qrels cannot be written as {quoted(format)}; choose from {known}")
    qrels = frame.select(pl.col("topic", "doc").cast(pl.String), pl.col("grade").cast(pl.Int64))
    return _WRITERS[format](qrels.sort("topic", "doc"))


def write_csv(frame: pl.DataFrame, *, header: bool = True) -> bytes:
    """What looks like a formula is put behind a quoted tab, which our own readers strip."""
    text = pl.col(pl.String)
    disarmed = frame.with_columns(
        pl.when(text.str.contains(FORMULA)).then("\t" + text).otherwise(text).name.keep()
    )
    cells = _in_quotes(disarmed, where=r'[",;\t\r\n]')
    return cells.write_csv(include_header=header, quote_style="never").encode()


def write_parquet(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    frame.rechunk().write_parquet(file)
    return file.getvalue()


def _beir(qrels: pl.DataFrame) -> bytes:
    # BEIR's loader unquotes a cell that opens with a quote. Other tools only split at tabs.
    if any(qrels[ids].str.starts_with('"').any() for ids in ("topic", "doc")):
        qrels = _in_quotes(qrels, where='"')
    named = qrels.rename({"topic": "query-id", "doc": "corpus-id", "grade": "score"})
    return named.write_csv(separator="\t", quote_style="never").encode()


def _in_quotes(frame: pl.DataFrame, *, where: str) -> pl.DataFrame:
    text = pl.col(pl.String)
    enclosed = '"' + text.str.replace_all('"', '""', literal=True) + '"'
    return frame.with_columns(
        pl.when(text.str.contains(where)).then(enclosed).otherwise(text).name.keep()
    )


_WRITERS: dict[str, Callable[[pl.DataFrame], bytes]] = {
    "trec": format_qrels,
    "beir": _beir,
    "csv": write_csv,
    "parquet": write_parquet,
}
QRELS_FORMATS = tuple(_WRITERS)
