"""The pages that show one run or two."""

from collections.abc import Callable, Iterable
from typing import Any

import polars as pl
from django.http import HttpResponse

from evaluation import inputs, rankings
from evaluation.boards import Board, Standing, boards_of
from evaluation.comparison import FAMILIES, head_to_head
from evaluation.pages import pictures
from evaluation.pages.frame import Frame, results_page
from evaluation.pages.holes import holes_part
from evaluation.run_profile import RunProfile, profile_of
from evaluation.segments import SMALL_BELOW
from judging.corrections.history import marks_since, may_read_reasons
from judging.highlighting import highlight
from pooling.models import Run
from pooling.runs import find_run, visible_runs
from projects.topics import topic_by_any_id
from projects.web.downloads import csv_download
from projects.web.pages import page_of
from qrelsmith.charts.differences import Point, difference_plot
from qrelsmith.measures import parse_measure
from qrelsmith.stats.method import Method
from qrelsmith.stats.sentences import p_value

_GRADES_SHOWN = 10
_OPENING = 280
_LONGEST_TEXT = 10_000


@results_page("evaluation/run_scores.html")
def run_scores(frame: Frame, name: str) -> HttpResponse | None:
    run = frame.context["run"] = find_run(frame.member, name)
    scope, asked = frame.read(inputs.MeasureInput)
    found = profile_of(scope, run, parse_measure(asked["measure"]))
    board, alpha = found.board, Method().alpha
    if kind := frame.query.get("export"):
        table = found.by_rank if kind == "ranks" else found.precision_table
        return csv_download(f"{scope.release.marked_name}-curve.csv", table.columns, table.rows())
    page = page_of(frame.request, found.weakest_first)
    segments = sorted(found.segments, key=lambda score: score.standing.merit)
    bars = pictures.score_bars([score.standing for score in segments], alpha)
    medians = [board.median_on(score.segment.mask) for score in segments]
    link_to = frame.topic_links(run=name)
    standings = [each.standing_of(run) for each in found.boards]
    frame.context.update(
        profile=found,
        board=board,
        place=board.place_of(found.standing),
        figures=[(each, each.interval(alpha)) for each in standings],
        heat_map=pictures.heat_map(found, link_to),
        precision_recall=pictures.precision_recall(found),
        by_rank=pictures.by_rank(found),
        by_segment=list(zip(segments, bars, medians, strict=True)),
        worst=[score for score in segments if score.is_worst],
        small_below=SMALL_BELOW,
        page=page,
        rows=_topic_standings(found, page, link_to),
    )
    return None


def _topic_standings(
    found: RunProfile, columns: Iterable[int], link_to: Callable[[str], str]
) -> list[dict[str, Any]]:
    board, best_grade = found.board, found.board.scope.best_grade
    top = found.graded.filter(pl.col("rank") <= _GRADES_SHOWN)
    grades = dict(top.group_by("topic").agg("grade").iter_rows())
    return [
        {
            **_topic_row(board, column),
            "link": link_to(board.topics[column]),
            "score": found.standing.on_topic(column),
            "median": found.median_run[column],
            "best": found.best_run[column],
            "grades": [
                (grade, pictures.grade_shade(grade, best_grade))
                for grade in grades.get(board.topics[column], [])
            ],
        }
        for column in columns
    ]


@results_page("evaluation/compare.html")
def compare(frame: Frame) -> HttpResponse | None:
    frame.context["families"] = FAMILIES
    if visible_runs(frame.member).count() < 2:
        return None
    _choose_two_runs(frame)
    scope, asked = frame.read(inputs.ComparisonInput)
    baseline, run = (find_run(frame.member, asked[side]) for side in ("baseline", "run"))
    measure, method = parse_measure(asked["measure"]), inputs.asked_method(asked)
    found = head_to_head(scope, baseline, run, measure, method, family=asked["family"])
    board, result, differences = found.board, found.result, found.differences
    rows = [
        {
            **_topic_row(board, column),
            "baseline": found.baseline.on_topic(column),
            "run": found.run.on_topic(column),
            "difference": differences[column],
        }
        for column in found.worst_first
    ]
    if "export" in frame.query:
        header = [
            "topic",
            "query",
            "baseline",
            "baseline judged",
            "run",
            "run judged",
            "difference",
        ]
        cells = (
            [r["topic"], r["query"], *r["baseline"][:2], *r["run"][:2], r["difference"]]
            for r in rows
        )
        return csv_download(f"{scope.release.marked_name}-differences.csv", header, cells)
    if part := holes_part(frame, found):
        return part
    link_to = frame.topic_links(baseline=baseline.name, run=run.name)
    for row in rows:
        row["link"] = link_to(row["topic"])
    points = [Point(f"{r['topic']} {r['query']}".strip(), r["difference"], r["link"]) for r in rows]
    wanted = asked.get("wanted") or result.difference
    frame.context.update(
        found=found,
        board=board,
        result=result,
        sides=[found.baseline, found.run],
        relative=result.relative and 100 * result.relative,
        detectable=found.detectable,
        p=result.p is not None and p_value(result.p, alpha=method.alpha),
        plot=difference_plot(
            points,
            label=f"{measure.name} of {run.name} less that of {baseline.name}, for each topic",
            higher_is_better=measure.higher_is_better,
        ),
        wanted=abs(wanted),
        needed=found.topics_needed(asked.get("wanted") or None),
        other_measures=pictures.with_difference_bars(found.other_measures),
        by_segment=pictures.with_difference_bars(found.segments),
        page=page_of(frame.request, rows),
    )
    return None


def _choose_two_runs(frame: Frame) -> None:
    """Where none was asked for: the best run, against the best of the others."""
    query = frame.query
    if query.get("baseline") and query.get("run"):
        return
    scope, asked = frame.read(inputs.MeasureInput)
    [board] = boards_of(scope, [parse_measure(asked["measure"])])
    names = [each.run.name for each in board.standings] + [run.name for run in board.unscored]
    spare = iter(name for name in names if name not in (query.get("baseline"), query.get("run")))
    for side in ("run", "baseline"):
        query[side] = query.get(side) or next(spare, "")


@results_page("evaluation/topic.html")
def compare_topic(frame: Frame) -> None:
    scope, asked = frame.read(inputs.RankingsInput)
    runs = [find_run(frame.member, asked[side]) for side in ("baseline", "run") if side in asked]
    measure, topic = parse_measure(asked["measure"]), asked["topic"]
    level = measure.relevance_level
    found = rankings.topic_rankings(
        scope, topic, runs, depth=asked["depth"], level=level, wording=asked["wording"]
    )
    [board] = boards_of(scope, [measure], runs)
    query = scope.traits[scope.row_of(topic)].query
    known = topic_by_any_id(frame.member.project, topic)
    is_told = may_read_reasons(frame.member)
    docs = {each.doc for results in (*found.lists, found.missed) for each in results}
    marks = marks_since(known, scope.release.created, docs) if known and is_told else {}

    def shown(results: list[rankings.Result], own: Run | None = None) -> list[dict[str, Any]]:
        return [
            _shown(each, query, scope.best_grade)
            | {
                "elsewhere": [
                    (r.name, n) for r, n in zip(runs, each.ranks, strict=True) if r != own
                ],
                "mark": marks.get(each.doc),
            }
            for each in results
        ]

    column = board.topics.index(topic) if topic in board.topics else None
    sides = [
        {
            "run": run,
            "score": None if column is None else board.standing_of(run).on_topic(column),
            "results": shown(results, run),
        }
        for run, results in zip(runs, found.lists, strict=True)
    ]
    frame.context.update(
        board=board,
        topic=known,
        topic_id=topic,
        has_marks=bool(marks),
        wording=found.wording,
        wordings=found.wordings,
        sides=sides,
        missed=shown(found.missed),
        missed_count=found.missed_count,
        depth=asked["depth"],
        deeper=max(found.lengths) > asked["depth"] < rankings.MOST_DEPTH
        and min(asked["depth"] * 5, rankings.MOST_DEPTH),
        neighbours=_neighbours(board, [board.standing_of(run) for run in runs], column),
    )


def _neighbours(board: Board, sides: list[Standing], column: int | None) -> list[str | None]:
    """The topics before and after, in the order of the page that the reader came from."""
    if column is None:
        return [None, None]
    values = sides[-1].values - sides[0].values if len(sides) > 1 else sides[0].values
    order = [None, *(board.topics[each] for each in board.worst_first(values)), None]
    place = order.index(board.topics[column])
    return [order[place - 1], order[place + 1]]


def _shown(result: rankings.Result, query: str, best_grade: int) -> dict[str, Any]:
    text = result.text or ""
    is_long = len(text) > 1.5 * _OPENING
    return {
        "result": result,
        "shade": pictures.grade_shade(result.grade, best_grade),
        "title": highlight(result.title, query),
        "opening": highlight(text[:_OPENING].rsplit(" ", 1)[0] if is_long else text, query),
        "whole": is_long and highlight(text[:_LONGEST_TEXT], query),
        "is_cut": len(text) > _LONGEST_TEXT,
    }


def _topic_row(board: Board, column: int) -> dict[str, Any]:
    return {"topic": board.topics[column], "query": board.scope.traits[board.rows[column]].query}
