"""Known answers from a file: TREC qrels, or a table that can explain each one."""

import re
from collections.abc import Iterator
from itertools import islice

import polars as pl

from qrelsmith.errors import InputError
from qrelsmith.formats.limits import MIB
from qrelsmith.formats.pairs import Origin
from qrelsmith.formats.qrels import checked_qrels
from qrelsmith.formats.records import read_records
from qrelsmith.formats.roles import DOC, GRADE, TOPIC, Layout, Role
from qrelsmith.formats.sources import Source, open_content
from qrelsmith.formats.trec_columns import read_columns

MAX_BYTES = 16 * MIB
MAX_EXPLANATION = 10_000

_EXPLANATION = Role(
    "explanation", ("explanation", "reason feedback", "comment comments note notes"), omissible=True
)
_LAYOUT = Layout(
    "known answers",
    roles=(TOPIC, DOC, GRADE, _EXPLANATION),
    shapes="TREC qrels, a table under the header topic, doc, grade, explanation, or JSON",
)
_SCHEMA = pl.Schema(
    {**dict.fromkeys(("topic", "doc", "grade", "explanation"), pl.String), "line": pl.Int64}
)
_QRELS_LINE = re.compile(r"\s*[^\s{]\S*\s+(Q0|[\d.]+)\s+\S+\s+[-+]?[\d.]+\s*")


def read_answers(file: Source, name: str, *, most: int) -> pl.DataFrame:
    """Topic, doc, grade, explanation and line. As in qrels, a negative grade stands for none."""
    with open_content(file, name, limit=MAX_BYTES) as content:
        is_qrels = content.kind == "text" and _starts_as_qrels(content.opening)
    if is_qrels:
        rows = pl.concat(read_columns(file, name, "qrels")).with_columns(explanation=pl.lit(""))
    else:
        rows = pl.DataFrame(list(islice(_table(file, name), most + 1)), _SCHEMA, orient="row")
    if rows.height > most:
        cause = f"it has more than {most:,} answers; upload it as a release, and take some of those"
        raise InputError(cause, file=name)
    return checked_qrels(rows, Origin(name)).with_columns(rows["explanation"], rows["line"])


def _starts_as_qrels(opening: str) -> bool:
    lines = opening.split("\n")
    content = (text for text in lines if text.strip() and not text.lstrip().startswith("#"))
    return bool(_QRELS_LINE.fullmatch(next(content, "")))


def _table(file: Source, name: str) -> Iterator[tuple[str, str, str, str, int]]:
    for record in read_records(file, name, _LAYOUT, limit=MAX_BYTES):
        explanation = record.text("explanation").strip()
        if len(explanation) > MAX_EXPLANATION:
            raise record.error(f"the explanation has more than {MAX_EXPLANATION:,} characters")
        # A spreadsheet in much of Europe writes 2.0 as "2,0".
        grade = re.sub(r"(?<=\d),00?$", "", record.text("grade").strip()) or "-1"
        yield record.name("topic"), record.name("doc"), grade, explanation, record.line
