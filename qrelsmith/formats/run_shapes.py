"""Runs that are not in TREC's six columns: MS MARCO's three, JSON and tables."""

from itertools import chain, islice

import polars as pl

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.batches import Row, as_frame, read_nested, spaces_as_tabs, with_guess_at
from qrelsmith.formats.column_questions import ROWS_SHOWN, as_rows, ask_for_columns
from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.limits import MAX_ID_LENGTH
from qrelsmith.formats.pairs import RANK, Origin, first_row, scores_from_ranks
from qrelsmith.formats.records import Record, assign_roles, objects_of
from qrelsmith.formats.roles import DOC, TOPIC, Layout, Role
from qrelsmith.formats.shapes import Shape, stem_of
from qrelsmith.formats.sources import Content
from qrelsmith.formats.trec_columns import COLUMNS, split_columns

_OPTIONAL = ("rank", "score", "tag")
# Stands for the name of a third column that has none.
_UNNAMED = "rank_"
# Only may: `name` is PyTerrier's word for a system, and a shop's for a product.
_MAY_NAME_RUNS = Role(
    "name",
    (
        "name run system system_name system_id model model_name method ranker reranker retriever "
        "engine algorithm approach experiment pipeline config variant",
    ),
)
# From so many topics on, a name for each is taken for the topic's own.
_FEWEST_NAMED_TOPICS = 5


def _columns_without_header(cells: list[str]) -> tuple[str, ...] | None:
    if len(cells) == 3 and cells[2][-1:].isdigit():
        return ("topic", "doc", _UNNAMED)
    return COLUMNS["run"] if len(cells) == 6 and cells[1] in ("Q0", "0") else None


_LAYOUT = Layout(
    "run",
    roles=(
        TOPIC,
        DOC,
        Role("score", ("score",)),
        RANK,
        Role("tag", ("tag", "run_tag", "run_id", "run_name", "run", "system"), omissible=True),
    ),
    shapes="TREC's six columns, MS MARCO's three, JSON, or a table of topic, doc and score",
    columns_without_header=_columns_without_header,
    one_of=("score", "rank"),
)


def read_other_shape(content: Content, shape: Shape) -> pl.DataFrame:
    """Topic, doc, rank, score, tag and line. The file's name stands in for a tag."""
    origin = Origin(content.name)
    if shape == "tool":
        cause = "these are judgments, not a run; if you gave both, the two files look swapped"
        raise InputError(cause, file=content.name)
    if shape == "columns":
        rows = _rank_or_score(pl.concat(split_columns(content, "three-column run")), origin)
    elif shape == "nested":
        rows = read_nested(content, "score")
    else:
        rows = _table(content, origin)
    absent = [column for column in _OPTIONAL if column not in rows.columns]
    rows = rows.with_columns(pl.lit(None, pl.String).alias(column) for column in absent)
    by_rank = rows["score"].is_null().all()
    scores = scores_from_ranks(rows, origin) if by_rank else rows["score"].fill_null("")
    tag = pl.col("tag").fill_null(stem_of(content.name)[:MAX_ID_LENGTH] or "run")
    return rows.with_columns(scores, tag.str.replace_all(r"\s+", "_"))


def _table(content: Content, origin: Origin) -> pl.DataFrame:
    try:
        objects = objects_of(content, _LAYOUT, untabled=spaces_as_tabs)
        opening = list(islice(objects, ROWS_SHOWN))
        is_unnamed = any(isinstance(fields, dict) and _UNNAMED in fields for _, fields in opening)
        shown = as_rows([fields for _, fields in opening if isinstance(fields, dict)])
        records = assign_roles(chain(opening, objects), content, _LAYOUT)
        keys = [] if "tag" in content.hints.columns else _MAY_NAME_RUNS.find(shown[0])
        columns = ("topic", "doc", *_OPTIONAL, *keys)
        rows = as_frame((_row(each, keys) for each in records), columns, origin.name, "results")
        if several := _several_runs(rows, "tag"):
            raise origin.error(f"{several[0]}, or remove that column if they are one", several[1])
        for key in keys:
            if _names_are_systems(rows, key) and (several := _several_runs(rows, key)):
                cause = f"{several[0]}, or say that no column is the tag (tag=0)"
                cause += f" if {quoted(key)} means something else"
                raise ask_for_columns(cause, shown, _LAYOUT, origin.name, several[1])
    except Unclear as unclear:
        raise with_guess_at(unclear, _LAYOUT, "topic", "doc") from None
    rows = rows.drop(keys)
    rows = rows.with_columns(_with_decimal_points(rows[column]) for column in ("rank", "score"))
    return _rank_or_score(rows["topic", "doc", "rank", "line"], origin) if is_unnamed else rows


def _names_are_systems(rows: pl.DataFrame, column: str) -> bool:
    """Systems have many documents or a ranking of their own, and may or may not share topics."""
    rows, differ = rows.drop_nulls(column), pl.col(column).n_unique() > 1
    is_no_tie, is_ranked = pl.col("score").n_unique() > 1, pl.col("rank").is_not_null()
    share_topics, has_many = differ.over("topic").any(), pl.col("doc").n_unique().over(column) > 1
    # A hybrid system may say which of its parts found each document.
    is_one_ranking = (is_ranked & pl.struct("topic", "rank").is_unique()).all()
    topics = pl.col("topic").n_unique()
    names_topics = (pl.col(column).n_unique() == topics) & (topics >= _FEWEST_NAMED_TOPICS)
    return bool(
        rows.select(
            differ.over("topic", "doc").any()
            | ((differ & is_no_tie).over("topic", "rank") & is_ranked).any()
            | (share_topics & has_many.all() & ~is_one_ranking)
            | (~share_topics & has_many.any() & ~names_topics)
        ).item()
    )


def _several_runs(rows: pl.DataFrame, column: str) -> tuple[str, int] | None:
    """What to say, and the line where the second starts."""
    tags = rows[column].drop_nulls()
    if tags.n_unique() > 1 and (row := first_row(rows, rows[column].ne(tags[0]).fill_null(False))):
        both = f"{quoted(tags[0])} and {quoted(row[column])}"
        return f"the table holds several runs, {both}; save each in a file of its own", row["line"]
    return None


def _row(record: Record, others: list[str]) -> Row:
    texts = (record.text(role).strip() or None for role in _OPTIONAL)
    further = (str(record.others.get(key) or "") or None for key in others)
    return record.name("topic"), record.name("doc"), *texts, *further, record.line


def _with_decimal_points(numbers: pl.Series) -> pl.Series:
    """`1,234` could be thousands, unless another number shows that commas are decimal here."""
    with_comma = numbers.filter(numbers.str.contains(",", literal=True))
    is_doubtful = with_comma.str.contains(r"^-?[1-9][0-9]{0,2}(,[0-9]{3})+$").all()
    if is_doubtful or numbers.str.contains(".", literal=True).any():
        return numbers
    return numbers.str.replace(",", ".", literal=True)


def _rank_or_score(rows: pl.DataFrame, origin: Origin) -> pl.DataFrame:
    """Names the third column. Taking one for the other would turn every list upside down."""
    numbers = rows.select("topic", n=pl.col("rank").cast(pl.Float64, strict=False))
    if row := first_row(rows, numbers["n"].is_nan().fill_null(True)):
        raise origin.error(f"the rank {quoted(row['rank'])} is not a number", row["line"])
    n = pl.col("n")
    # The rank 1.5 is what averaging makes of a tie.
    if not numbers.select(((n * 2).floor() == n * 2).all()).item():
        return rows.rename({"rank": "score"})
    topics = numbers.group_by("topic").agg(
        whole=(n.floor() == n).all(),
        first=n.min(),
        size=pl.len(),
        counts=(n.n_unique() == pl.len()) & (n.max() - n.min() + 1 == pl.len()),
        rises=(n.diff() > 0).all(),
        falls=(n.diff() <= 0).all(),
    )
    is_falling = topics["falls"].all() and (topics["size"] > 1).any()
    if not topics["whole"].all():
        if topics["falls"].all() or numbers["n"].lt(1).any():
            return rows.rename({"rank": "score"})
    elif topics["first"].min() in (0, 1) and not is_falling:
        is_counted = topics["counts"] & (topics["first"] <= 1)
        if topics["rises"].all() or is_counted.all():
            return rows
    cause = (
        "the third column could hold ranks (lowest first) or scores (highest first); "
        "say which, or start with the header qid, docno and either rank or score"
    )
    shown = rows.drop("line").head(6).rows()
    unclear = ask_for_columns(cause, shown, _LAYOUT, origin.name, rows["line"][0])
    raise with_guess_at(unclear, _LAYOUT, "topic", "doc", "score" if is_falling else "rank")
