"""Qrels with white space between their columns: TREC's four, NTCIR's three, or a sample's five."""

import polars as pl

from qrelsmith.errors import quoted
from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.pairs import Origin, first_row
from qrelsmith.formats.shapes import UNUSED_COLUMN, width_of
from qrelsmith.formats.sources import Content
from qrelsmith.formats.trec_columns import COLUMNS, split_columns
from qrelsmith.wording import count_of

_KINDS = {3: "three-column qrels", 5: "sampled qrels"}
_SMALL_GRADE = r"^-?[0-9]$"
# No scale of grades, and no list of strata, goes on counting for so long.
_SHORTEST_RANKING = 6


def read_qrels_columns(content: Content) -> tuple[pl.DataFrame, list[str]]:
    """Rows of text, with `iteration` and `stratum` where the file has them, and notes."""
    origin, width = Origin(content.name), width_of(content)
    rows = pl.concat(split_columns(content, _KINDS.get(width, "qrels")))
    if width == 3:
        _refuse_ranks(rows, "grade", origin)
        if rows.height > 1 and rows["doc"].is_in(["0", "Q0"]).all():
            cause = "4 columns expected (topic iteration doc grade), but the grades are missing"
            raise origin.error(cause, rows["line"][0])
    return _sample(rows, origin) if width == 5 else (rows, [])


def _sample(rows: pl.DataFrame, origin: Origin) -> tuple[pl.DataFrame, list[str]]:
    odd = first_row(rows, ~rows["iteration"].str.contains(f"^{UNUSED_COLUMN}$"))
    if not odd:
        _refuse_ranks(rows, "stratum", origin)
        if not _is_sample(rows):
            raise _ask_for_columns(rows, origin)
        undrawn = count_of(int(rows["grade"].str.starts_with("-").sum()), "pair")
        return rows, [
            f"Read as sampled qrels, with the stratum before the grade: {undrawn} not drawn for "
            "judging. Only xinfAP and infNDCG use the strata, and their scores are estimates."
        ]
    # The "prels" of the Million Query track: topic, doc, grade, method and probability.
    is_grade = rows["doc"].str.contains(_SMALL_GRADE).all()
    if is_grade and rows["grade"].cast(pl.Float64, strict=False).is_not_null().all():
        note = "Read as prels, with the grade in the third column. The probabilities are not used."
        return rows.select("topic", "line", doc="iteration", grade="doc"), [note]
    raise origin.error(
        "five columns are sampled qrels (topic 0 doc stratum grade) or prels (topic doc grade "
        f"method probability), and a file with {quoted(odd['iteration'])} here fits neither",
        odd["line"],
    )


def _is_sample(rows: pl.DataFrame) -> bool:
    """Strata count from 1, and some pairs were not drawn."""
    return (
        rows["iteration"].is_in(["0", "Q0"]).all()
        and rows["stratum"].str.contains("^[1-9][0-9]*$").all()
        and rows["grade"].str.contains("^-?[0-9]+$").all()
        and (rows["grade"] == "-1").any()
    )


def _ask_for_columns(rows: pl.DataFrame, origin: Origin) -> Unclear:
    # Scoring a TREC file should not wait for these to load.
    from qrelsmith.formats.batches import with_guess_at
    from qrelsmith.formats.column_questions import ROWS_SHOWN, ask_for_columns
    from qrelsmith.formats.graded_tables import QRELS

    cause = (
        "five columns could be sampled qrels (topic 0 doc stratum grade), prels (topic doc grade "
        "method probability) or TREC's four and one more; say which column is which, or keep "
        "only topic, 0, doc and grade"
    )
    shown = rows.select(COLUMNS["sampled qrels"]).head(ROWS_SHOWN).rows()
    unclear = with_guess_at(
        ask_for_columns(cause, shown, QRELS, origin.name, rows["line"][0]), QRELS
    )
    doc = 2 if rows["doc"].str.contains(_SMALL_GRADE).all() else 3
    columns = {"topic": 1, "doc": doc, "grade": doc + 1}
    unclear.question["guess"] = {"columns": columns, "header": False}
    return unclear


def _refuse_ranks(rows: pl.DataFrame, column: str, origin: Origin) -> None:
    number = pl.col(column).cast(pl.Float64, strict=False)
    topics = rows.group_by("topic").agg(size=pl.len(), distinct=number.n_unique())
    if (topics["size"] == topics["distinct"]).all() and (topics["size"] >= _SHORTEST_RANKING).any():
        raise origin.error(
            f"no two documents of a topic have the same {column}, as in a run; "
            "if you gave both, the two files look swapped",
            rows["line"][0],
        )
