"""A project's grades as they stand, with its open disputes and its runs' tops, as arrays."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median_low
from typing import NamedTuple

import numpy as np
import polars as pl
from django.db.models import OuterRef, TextField, Value
from django.db.models.functions import Coalesce, Concat

from judging.consensus import Evidence, Rule, decide
from judging.evidence import rule_in_force
from judging.models import Assignment, Release, State
from judging.releases import base_grades, bases_of
from pooling.items import items_in_force
from pooling.models import ItemStatus, Run
from pooling.runs import ranking_if_kept, runs_of
from projects import kept_figures
from projects.database import snapshot
from projects.exclusions import Excluded, excluded_in
from projects.joined import Listed, joined
from projects.models import Project
from projects.other_ids import wording_ids
from projects.topics import topic_ids
from qrelsmith.chunks import HIGHEST, roll_up
from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Integers
from qrelsmith.stats.open_grades import OpenGrades
from qrelsmith.stats.pairs import Floats
from qrelsmith.stats.stakes import rolled_up_chances, ruling_chances
from qrelsmith.stats.yardstick import Yardstick
from qrelsmith.wordings import Wordings, with_weights

PAIR = ["topic", "doc"]
_RESULT = pl.Schema({"topic": pl.String, "doc": pl.String, "rank": pl.Int64, "weight": pl.Float64})


class Part(NamedTuple):
    """An item: a whole document, or one of its chunks. Grades are levels, from 0."""

    round: int
    chunks: int
    """How many its document has, or 0 for the whole."""
    roll_up: str
    level: int | None
    votes: tuple[int, ...]
    is_settled: bool
    is_ruled: bool
    is_disputed: bool


class _Traits(NamedTuple):
    """What decides an item's `Part`. A million items have few that differ."""

    asked: int
    round: int
    chunk_count: int
    roll_up: str
    excluded: bool
    status: str
    dispute__reopened: bool | None
    """None if it has never been in dispute."""
    dispute__ruling__grade: int | None
    answers: str | None


class _Tops(NamedTuple):
    runs: list[Run]
    listed: list[float]
    results: Integers
    weights: Floats


@dataclass(frozen=True, eq=False)
class StandingGrades:
    grades: OpenGrades
    disputes: list[list[int]]
    """For each of the open pairs. A document can have several chunks in dispute."""
    runs: list[Run]
    listed: list[float]
    """How many results each run has within the cut-off, graded or not, by their weights."""


def standing_grades(
    project: Project, measure: Measure, *, covers: Callable[[str], bool] = lambda topic: True
) -> StandingGrades | None:
    """What a provisional release would hold for the topics covered. None if that is nothing."""
    with snapshot():
        rule, runs, bases = rule_in_force(project), list(runs_of(project)), bases_of(project)
        yardstick, scale = Yardstick.of(measure, sorted(rule.scale)), sorted(rule.scale)
        wordings, excluded = wording_ids(project), excluded_in(project)
        parts, items = _items(project, rule)
    uploaded, items = (_covered(rows, excluded, covers) for rows in (_levels(bases, scale), items))
    pairs = _pairs(uploaded, items, parts, len(scale))
    if pairs.is_empty():
        return None
    topics = pairs["topic"].unique(maintain_order=True)
    tops = _tops(runs, pairs, topics, wordings, len(yardstick.discounts))
    is_listed = np.isin(np.arange(pairs.height), tops.results[:, 1])
    pairs = pairs.with_columns(is_listed=is_listed)
    disputed = pairs.filter(pl.col("deciding").list.len() > 0).sort("pk")
    chances = np.empty((disputed.height, len(scale) + 1))
    # Listed documents are ruled on first, and higher, so they are no precedent for the others.
    for alike in (pl.col("is_listed"), ~pl.col("is_listed")):
        rows = disputed.select(alike).to_series().to_numpy()
        chances[rows] = _chances(disputed.filter(alike), pairs.filter(alike), parts, len(scale))
    grades = OpenGrades(
        yardstick,
        topic=pairs["topic"].cast(pl.Enum(topics)).to_physical().cast(pl.Int64).to_numpy(),
        level=pairs["level"].to_numpy(),
        open=disputed["number"].cast(pl.Int64).to_numpy(),
        chances=chances,
        runs=len(tops.runs),
        results=tops.results,
        weights=tops.weights,
    )
    return StandingGrades(grades, _disputes(disputed, parts), tops.runs, tops.listed)


def grades_now(project: Project, *, settled_only: bool = False) -> pl.DataFrame:
    """Topic, doc and grade, as a provisional release would hold them. Sealed topics too."""
    with snapshot():
        rule, bases, excluded = rule_in_force(project), bases_of(project), excluded_in(project)
        parts, items = _items(project, rule)
    if settled_only:
        parts = [part if part.is_settled else part._replace(level=None) for part in parts]
    scale = sorted(rule.scale)
    uploaded, items = (_covered(rows, excluded, bool) for rows in (_levels(bases, scale), items))
    graded = _pairs(uploaded, items, parts, len(scale)).filter(pl.col("level") < len(scale))
    grades = pl.Series(scale, dtype=pl.Int64).gather(graded["level"])
    return graded.select(*PAIR, grade=grades).sort(PAIR)


def has_many_grades(project: Project, *also: Release) -> bool:
    """Whether a visit should not wait for `grades_now`, and for these releases to be read."""
    # Uploaded qrels have no items. A line takes far less time to read than an item does.
    lines = sum(each.counts["lines"] for each in {*bases_of(project), *also})
    return lines > 10 * kept_figures.LARGE or kept_figures.is_large(project)


def _levels(bases: list[Release], scale: list[int]) -> pl.DataFrame:
    level = pl.col("grade").replace_strict(scale, range(len(scale)), default=None)
    return base_grades(bases).select(*PAIR, uploaded=level).drop_nulls()


def _covered(rows: pl.DataFrame, excluded: Excluded, covers: Callable[[str], bool]) -> pl.DataFrame:
    single = pl.DataFrame(list(excluded.pairs), schema=dict.fromkeys(PAIR, pl.String), orient="row")
    topics = [key for key in rows["topic"].unique() if covers(key) and not excluded.reason_for(key)]
    rows = rows.filter(pl.col("topic").is_in(topics))
    return rows.join(single, on=PAIR, how="anti", maintain_order="left")


def _items(project: Project, rule: Rule) -> tuple[list[Part], pl.DataFrame]:
    """Those that have a grade or a dispute, oldest first. Each has the number of its `part`."""
    # Other answers decide only whether an item without a grade is open or disputed.
    answers = Assignment.objects.filter(
        item=OuterRef("pk"), state__in=[State.JUDGED, State.FLAGGED]
    )
    voter = ["assessor"] if rule.weights else []
    answer = Concat("state", Value(":"), "grade", Value(":"), *voter, output_field=TextField())
    untouched = {"votes": 0, "status__in": [ItemStatus.OPEN, ItemStatus.DROPPED]}
    items = items_in_force(project).exclude(**untouched).annotate(answers=joined(answers, answer))
    groups = items.values_list("topic", *_Traits._fields).annotate(
        pks=Listed("pk"), docs=Listed("doc"), disputes=Listed(Coalesce("dispute", 0))
    )
    keys = {pk: key for key, pk in topic_ids(project).items()}
    part_of = cache(lambda *traits: _part(_Traits(*traits), rule))
    numbers: dict[Part, int] = {}
    rows = [
        (keys[topic], numbers.setdefault(part, len(numbers)), pks, docs, disputes)
        for topic, *traits, pks, docs, disputes in groups
        if (part := part_of(*traits)).level is not None or part.is_disputed
    ]
    lists = ["pk", "doc", "dispute"]
    schema = {"topic": pl.String, "part": pl.Int64, **dict.fromkeys(lists, pl.String)}
    frame = pl.DataFrame(rows, schema, orient="row").with_columns(pl.col(lists).str.split(" "))
    return list(numbers), frame.explode(lists).cast({"pk": pl.Int64, "dispute": pl.Int64}).sort(
        "pk"
    )


def _part(item: _Traits, rule: Rule) -> Part:
    """An unsettled item stands at its lower median."""
    known = Evidence(
        ruling=item.dispute__ruling__grade,
        reopened=bool(item.dispute__reopened),
        excluded=item.excluded,
    )
    for place, answer in enumerate((item.answers or "").split()):
        state, grade, voter = answer.split(":")
        known.flags += state == State.FLAGGED
        if state == State.JUDGED and grade:
            known.votes[int(voter or place)] = int(grade)
    level_of = {grade: level for level, grade in enumerate(sorted(rule.scale))}
    votes = tuple(sorted(level_of[grade] for grade in known.votes.values() if grade in level_of))
    settled = decide(item.asked, known, rule).grade
    meanwhile = median_low(votes) if votes else None
    return Part(
        item.round,
        item.chunk_count,
        item.roll_up or HIGHEST,
        level=meanwhile if settled is None else level_of.get(settled),
        votes=votes,
        is_settled=settled is not None,
        is_ruled=known.ruling in level_of,
        is_disputed=item.status == ItemStatus.DISPUTED and item.dispute__reopened is not None,
    )


def _pairs(
    uploaded: pl.DataFrame, items: pl.DataFrame, parts: list[Part], no_grade: int
) -> pl.DataFrame:
    """Those that have a `level`, numbered. Where disputes bear on it, some parts are `deciding`."""
    judged = items.group_by(PAIR, maintain_order=True).agg(pl.first("pk"), "part", "dispute")
    pairs = uploaded.join(judged, on=PAIR, how="full", coalesce=True, maintain_order="left_right")
    pairs = pairs.with_columns(pl.col("part").fill_null([])).with_row_index("row")
    # Pairs that are alike are worked out once.
    alike = pairs.group_by("uploaded", "part").agg("row")
    fates = []
    for level, own in alike.drop("row").iter_rows():
        level, deciding = _fate(level, [parts[each] for each in own], no_grade)
        fates.append((level, [each for each in own if parts[each] in deciding]))
    found = pl.DataFrame(fates, {"level": pl.Int64, "deciding": pl.List(pl.Int64)}, orient="row")
    found = found.with_columns(alike["row"]).explode("row").drop_nulls("level")
    return pairs.join(found, on="row", maintain_order="left").with_row_index("number")


def _fate(uploaded: int | None, parts: list[Part], no_grade: int) -> tuple[int | None, list[Part]]:
    """A pair's level, and the parts that decide it if any of them is in dispute."""
    level, is_firm, deciding = uploaded, uploaded is not None, []
    for deciding in _complete_sets(parts):
        graded = [part.level for part in deciding if part.level is not None]
        is_settled = all(part.is_settled for part in deciding)
        # A settled or uploaded grade stands until the round that asks again is settled.
        if len(graded) == len(deciding) and (is_settled or not is_firm):
            level, is_firm = roll_up(graded, deciding[0].roll_up), is_settled
        elif level is None:
            level = no_grade
    return level, deciding if any(part.is_disputed for part in deciding) else []


def _complete_sets(parts: list[Part]) -> list[list[Part]]:
    """Those that can grade the document. As in a release, a later one replaces an earlier."""
    sets: dict[tuple[int, bool], list[Part]] = defaultdict(list)
    for part in parts:
        sets[part.round, not part.chunks].append(part)
    return [some for _, some in sorted(sets.items()) if len(some) >= some[0].chunks]


def _chances(disputed: pl.DataFrame, pairs: pl.DataFrame, parts: list[Part], levels: int) -> Floats:
    """For each of `disputed`, going by the rulings on `pairs`."""
    own = pairs["part"].explode()
    ruled = own.filter(own.is_in([n for n, part in enumerate(parts) if part.is_ruled]))
    precedents = [(parts[n].votes, level) for n in ruled if (level := parts[n].level) is not None]
    of_parts = ruling_chances([part.votes for part in parts], precedents, levels=levels)

    @cache
    def of_pair(*deciding: int) -> Floats:
        others = [parts[n] for n in deciding if not parts[n].is_disputed]
        return rolled_up_chances(
            [part.level for part in others if part.level is not None],
            [of_parts[n] for n in deciding if parts[n].is_disputed],
            parts[deciding[0]].roll_up,
        )

    found = [of_pair(*deciding) for deciding in disputed["deciding"].to_list()]
    return np.array(found).reshape(-1, levels + 1)


def _disputes(disputed: pl.DataFrame, parts: list[Part]) -> list[list[int]]:
    """For each pair, the open disputes on the parts that decide it."""
    items = disputed.select("number", "deciding", "part", "dispute").explode("part", "dispute")
    in_dispute = [n for n, part in enumerate(parts) if part.is_disputed]
    items = items.filter(
        pl.col("part").is_in(in_dispute), pl.col("deciding").list.contains(pl.col("part"))
    )
    return items.group_by("number", maintain_order=True).agg("dispute")["dispute"].to_list()


def _tops(
    runs: Sequence[Run], pairs: pl.DataFrame, topics: pl.Series, wordings: Wordings, depth: int
) -> _Tops:
    """The runs that have any of the topics, their numbers of results, and the graded ones."""
    kept: list[Run] = []
    tops = []
    for run in runs:
        if (ranking := ranking_if_kept(run, depth=depth)) is None:
            continue
        top = with_weights(ranking, wordings).select(*_RESULT).cast(_RESULT)
        if not (top := top.filter(pl.col("topic").is_in(topics.to_list()))).is_empty():
            tops.append(top.with_columns(run=pl.lit(len(kept), pl.Int64)))
            kept.append(run)
    results = pl.concat([pl.DataFrame(schema={**_RESULT, "run": pl.Int64}), *tops])
    results = results.join(pairs.select(*PAIR, "number"), on=PAIR, maintain_order="left")
    return _Tops(
        kept,
        [float(top["weight"].sum()) for top in tops],
        results.select("run", "number", "rank").cast(pl.Int64).to_numpy(),
        results["weight"].to_numpy(),
    )
