"""The random sample that a release freezes: as five-column qrels, and as a table."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import polars as pl

from judging.models import Release
from pooling.models import PoolState
from pooling.samples import sample_of, sampled_pools
from projects.exclusions import Excluded
from projects.models import Project
from projects.other_ids import under_present_ids
from qrelsmith.formats.writing import write_csv

SAMPLED = "sampled"
NOT_JUDGED = -1
MOST_STRATA_LISTED = 50

_PAIR = ["topic", "doc"]
_LINE = {"topic": pl.String, "doc": pl.String, "stratum": pl.String, "grade": pl.Int64}
_DESIGN = {"probability": pl.Float64, "drawn": pl.Boolean, "drawn_by": pl.String}
_COLUMNS = pl.Schema(_LINE | _DESIGN)
_IS_JUDGED = pl.col("grade") >= 0


class Draw(NamedTuple):
    frame: pl.DataFrame
    """Topic, doc, stratum, probability, drawn and drawn_by."""
    is_cancelled: bool = False


class SampleFiles(NamedTuple):
    files: dict[str, bytes]
    """By the release's field."""
    counts: dict[str, int]


def draws_in(project: Project, bases: list[Release]) -> Iterator[Draw]:
    """Those of uploaded qrels that are extended, and then the project's own. Oldest first."""
    for base in bases:
        if base.is_sampled:
            frame = under_present_ids(project, sample_in(base))
            # Two ids of one topic may each have a sample, which together are none.
            yield Draw(frame.filter(~pl.col("doc").is_duplicated().any().over("topic")))
    for pool in sampled_pools(project):
        # Other strategies draw too, but not in order to score runs.
        if pool.choice.get("strategy") == SAMPLED and (drawn := sample_of(pool)) is not None:
            named = drawn.with_columns(drawn_by=pl.lit(f"pool {pool.number}"))
            yield Draw(named, pool.state == PoolState.CANCELLED)


def frozen_sample(
    draws: list[Draw], grades: pl.DataFrame, excluded: Excluded
) -> pl.DataFrame | None:
    """For each topic of `grades`, one draw with their grades. None if nothing is to be estimated.

    Draws cannot be merged, since a stratum has one weight. So a topic takes the newest that is
    finished, or else the newest that is begun. Without either, its grades are one whole stratum.
    """
    left_out = pl.DataFrame(list(excluded.pairs), dict.fromkeys(_PAIR, pl.String), orient="row")
    is_finished = _IS_JUDGED.eq(pl.col("drawn")).all().over("topic")
    finished, begun = [], []
    for frame, is_cancelled in reversed(draws):
        kept = frame.drop("grade", strict=False).join(left_out, on=_PAIR, how="anti")
        graded = _as_drawn(kept.join(grades, on=_PAIR, how="left"))
        graded = graded.filter(_IS_JUDGED.any().over("topic"))
        finished.append(graded.filter(is_finished))
        begun += [] if is_cancelled else [graded]
    whole = grades.with_columns(stratum=1, probability=1.0, drawn=True, drawn_by=None)
    sample = _COLUMNS.to_frame()
    for each in (*finished, *begun, whole):
        rest = each.join(sample.select("topic").unique(), on="topic", how="anti")
        sample = pl.concat([sample, rest.select(list(_COLUMNS)).cast(_COLUMNS)])
    return sample if (sample["grade"] < 0).any() else None


def _as_drawn(graded: pl.DataFrame) -> pl.DataFrame:
    """A pair that was judged for another reason would make the sample no longer random.

    But where all of a topic has been judged since, nothing needs to be estimated.
    """
    is_whole = pl.col("grade").is_not_null().all().over("topic")
    return graded.with_columns(
        grade=pl.when(is_whole | pl.col("drawn")).then("grade").fill_null(NOT_JUDGED),
        drawn=is_whole | pl.col("drawn"),
        probability=pl.when(is_whole).then(1.0).otherwise("probability"),
    )


def uploaded_sample(qrels: pl.DataFrame, name: str) -> pl.DataFrame:
    """Five columns tell no probabilities, so each is the judged share of its stratum."""
    return qrels.with_columns(
        probability=_IS_JUDGED.mean().over("topic", "stratum"),
        drawn=_IS_JUDGED,
        drawn_by=pl.lit(f"release {name}"),
    )


def sample_files(sample: pl.DataFrame, *, without: Collection[str] = ()) -> SampleFiles:
    """Both files have the same pairs in the same order, leaving out some topics."""
    rows = sample.select(list(_COLUMNS)).filter(~pl.col("topic").is_in(list(without))).sort(_PAIR)
    lines = rows.select("topic", pl.lit("0"), "doc", "stratum", "grade")
    qrels = lines.write_csv(separator=" ", include_header=False, quote_style="never").encode()
    sampled = rows.drop_nulls("drawn_by")
    return SampleFiles(
        files={"sampled_qrels": qrels, "sample": write_csv(rows)},
        counts={
            "pairs": sampled.height,
            "drawn": int(sampled["drawn"].sum()),
            "judged": sampled.filter(_IS_JUDGED).height,
            "topics": sampled["topic"].n_unique(),
            "unsampled_topics": rows["topic"].n_unique() - sampled["topic"].n_unique(),
        },
    )


def sampled_qrels_of(release: Release) -> pl.DataFrame:
    """Topic, doc, stratum and grade."""
    with release.sampled_qrels.open("rb") as stored:
        # The heading keeps a first id that begins like a byte order mark, or an archive, whole.
        text = b"topic iteration doc stratum grade\n" + stored.read()
    lines = pl.read_csv(text, separator=" ", quote_char=None, infer_schema=False)
    return lines.select(list(_LINE)).cast({"grade": pl.Int64})


def sample_in(release: Release) -> pl.DataFrame:
    """All the table's columns. The ids are those of the qrels, which have no guard on them."""
    with release.sample.open("rb") as stored:
        design = pl.read_csv(
            stored.read(), columns=list(_DESIGN), schema_overrides=_DESIGN, infer_schema=False
        )
    return sampled_qrels_of(release).hstack(design)


def strata_of(release: Release, sealed: frozenset[str]) -> list[dict[str, Any]]:
    """Summed over the topics that are not sealed."""
    return _strata(release, release.sample.name, sealed) if release.is_sampled else []


@lru_cache(maxsize=64)
def _strata(release: Release, file: str, sealed: frozenset[str]) -> list[dict[str, Any]]:
    """It reads all of the sample. `file` is unique, where a row's id may recur."""
    rows = sample_in(release).filter(~pl.col("topic").is_in(list(sealed)))
    strata = rows.group_by("drawn_by", "stratum").agg(
        pairs=pl.len(),
        drawn=pl.col("drawn").sum(),
        judged=_IS_JUDGED.sum(),
        lowest=pl.col("probability").min(),
        highest=pl.col("probability").max(),
    )
    in_order = strata.sort(
        "drawn_by", pl.col("stratum").str.len_bytes(), "stratum", nulls_last=True
    )
    return in_order.head(MOST_STRATA_LISTED).to_dicts()
