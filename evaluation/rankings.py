"""Ranked lists with their grades: what lies behind a score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from evaluation.scope import Scope
from judging.corrections.blindness import note_sightings
from judging.releases import with_sources
from pooling.models import Run
from pooling.runs import ranking_if_kept
from projects.display import display_of
from projects.documents import current_versions
from projects.errors import Refusal
from projects.models import Unit
from projects.sanitising import plain_text
from projects.topics import topic_by_any_id
from qrelsmith.errors import quoted
from qrelsmith.wordings import with_weights

DEFAULT_DEPTH = 20
MOST_DEPTH = 200
PROFILE_DEPTH = 100


@dataclass(frozen=True)
class Result:
    doc: str
    grade: int | None
    """None if it is unjudged."""
    ranks: list[int | None]
    """Its rank in each of the runs, however deep."""
    by_model: bool
    """Whether the grade is a model's label that fills a hole."""
    title: str
    text: str | None


@dataclass(frozen=True, eq=False)
class TopicRankings:
    lists: list[list[Result]]
    lengths: list[int]
    missed: list[Result]
    """The best relevant documents that are in none of the lists."""
    missed_count: int
    wordings: dict[str, str]
    """The queries that any of the runs answers, by id. Empty if the topic has only its own."""
    wording: str
    """The id that the lists were returned for."""


def topic_rankings(
    scope: Scope, topic: str, runs: Sequence[Run], *, depth: int, level: int, wording: str = ""
) -> TopicRankings:
    """All lists are for one wording: by default the first that most of the runs answer."""
    queries = _queries(scope, topic)
    if wording and wording not in queries:
        raise Refusal(f"The topic has no wording {quoted(wording)} here.", field="wording")
    rankings = [_ranking(run).filter(pl.col("topic").is_in(list(queries))) for run in runs]
    answers = Counter(key for each in rankings for key in each["topic"].unique())
    wording = wording or max(queries, key=answers.__getitem__)
    offered = {key: query for key, query in queries.items() if answers[key] or key == wording}
    lines = _judged(scope, pl.col("topic") == topic)
    grades, filled = dict(lines["doc", "grade"].iter_rows()), set(lines.filter("filled")["doc"])
    ranked = [each.filter(topic=wording).sort("rank")["doc"].to_list() for each in rankings]
    ranks = [{doc: rank for rank, doc in enumerate(docs, 1)} for docs in ranked]
    shown = {doc for docs in ranked for doc in docs[:depth]}
    missed = [doc for doc, grade in grades.items() if grade >= level and doc not in shown]
    missed.sort(key=lambda doc: (-grades[doc], doc))
    shown.update(missed[:depth])
    if known := topic_by_any_id(scope.member.project, topic):
        note_sightings(scope.member, known.pk, shown)
    versions = current_versions(scope.member.project, shown)
    units = Unit.objects.filter(pk__in=[version.unit_id for version in versions.values()])
    markup, rows = (
        display_of(scope.member.project).markup,
        units.values_list("doc", "title", "text"),
    )
    texts = {doc: (title, plain_text(text, markup)) for doc, title, text in rows}

    def results(docs: list[str]) -> list[Result]:
        return [
            Result(
                doc,
                grades.get(doc),
                [r.get(doc) for r in ranks],
                doc in filled,
                *texts.get(doc, ("", None)),
            )
            for doc in docs[:depth]
        ]

    return TopicRankings(
        lists=[results(docs) for docs in ranked],
        lengths=[len(docs) for docs in ranked],
        missed=results(missed),
        missed_count=len(missed),
        wordings=offered if list(offered) != [topic] else {},
        wording=wording,
    )


def graded_top(scope: Scope, run: Run, topics: list[str]) -> pl.DataFrame:
    """The top results of every wording, `with_weights`. The grade of an unjudged one is null."""
    top = with_weights(_ranking(run, PROFILE_DEPTH), scope.wordings.topics)
    top = top.filter(pl.col("topic").is_in(topics))
    # Narrowed by hash first, or the join would build its table from every line of the release.
    pair = pl.col("topic").hash(0) ^ pl.col("doc").hash(1)
    judged = _judged(scope, pair.is_in(top.select(pair).to_series().implode()))
    graded = top.join(judged, on=["topic", "doc"], how="left")
    return graded.select("topic", "rank", "grade", "filled", "weight", "first").sort(
        "topic", "rank"
    )


def shares_by_rank(graded: pl.DataFrame, *, level: int) -> pl.DataFrame:
    """Of the results at each rank, the shares that people have judged, and that are relevant."""
    weight, grade = pl.col("weight"), pl.col("grade")
    shares = graded.group_by("rank").agg(
        results=pl.len(),
        judged=(weight * pl.col("filled").eq_missing(False)).sum() / weight.sum(),
        relevant=(weight * (grade >= level)).sum() / weight.sum(),
    )
    return shares.sort("rank")


def _queries(scope: Scope, topic: str) -> dict[str, str]:
    own, frozen = scope.traits[scope.row_of(topic)].query, scope.wordings
    others = {key: frozen.queries[key] for key, its in frozen.topics.items() if its == topic}
    return {topic: own} | others


def _judged(scope: Scope, wanted: pl.Expr) -> pl.DataFrame:
    qrels = with_sources(scope.release).cast({"topic": pl.String, "doc": pl.String})
    return qrels.filter(wanted, pl.col("grade") >= 0)


def _ranking(run: Run, depth: int | None = None) -> pl.DataFrame:
    ranking = ranking_if_kept(run, depth=depth)
    if ranking is None:
        raise Refusal(f"{run.name} has just been removed.")
    return ranking
