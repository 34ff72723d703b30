from typing import Any

from django.http import HttpResponse
from markupsafe import Markup

from evaluation.pages.frame import Frame, results_page
from evaluation.trust import tables
from evaluation.trust.inputs import TRUST_FIELDS, TrustReportInput
from evaluation.trust.reports import Question, report_for
from judging.releases import stands_apart
from qrelsmith.charts.interval import interval_bar
from qrelsmith.charts.lines import Series, line_plot
from qrelsmith.charts.scatter import Dot, scatter_plot
from qrelsmith.measures import parse_measure
from qrelsmith.trust.completeness import DENSE_ABOVE

_TOPICS_SHOWN, _TOPICS_NAMED = 100, 12


@results_page("evaluation/trust/report.html")
def trust_report(frame: Frame) -> HttpResponse | None:
    scope, asked = frame.read(TrustReportInput)
    # It has a seed, but no test to choose.
    frame.context.update(method_choice=None, all_pooled=asked["all_pooled"])
    question, export = Question.of(scope, asked), asked.get("export", "")
    if export in tables.OF_PAIRS:
        return tables.pairs_file(scope, question, export)
    is_poll = "HX-Request" in frame.request.headers
    shown = report_for(scope, question, renew=not is_poll)
    if is_poll and shown.is_coming:
        return HttpResponse(status=204)  # The page stays as it is, and asks again.
    frame.context.update(shown=shown, report=shown.content)
    if shown.content and export:
        return tables.figures_file(scope, shown.content, export)
    if shown.content:
        measure, is_apart = parse_measure(question.measure), stands_apart(frame.release)
        frame.context.update(
            _views_of(shown.content),
            about=scope.describe(measure),
            score_label=measure.name + " (estimate)" * measure.definition.is_estimate,
            is_apart=is_apart,
            may_pool=frame.member.may["pool"] and not is_apart,
            asked={name: asked[name] for name in TRUST_FIELDS if asked[name]},
        )
    return None


def _views_of(report: dict[str, Any]) -> dict[str, Any]:
    runs = tables.run_rows(report)
    losses = [run["change"] for run in runs if run["change"] is not None]
    for run in runs:
        run["bars"] = [_places_bar(run, drawn, len(runs)) for drawn in ("topics", "assessors")]
        if (change := run["change"]) is not None:
            scale, label = (min(0, *losses), max(0, *losses)), f"Change: {change:+.4f}"
            run["change_bar"] = interval_bar(change, 0, change, scale=scale, label=label, zero=True)
    flagged = [each for each in report["topics"] if each["is_dense"] or each["is_still_finding"]]
    by_holes = sorted(runs, key=lambda run: run["judged"])
    left_out = [run for run in runs if run["change"] is not None]
    return {
        "runs": runs,
        "outsiders": [run for run in by_holes if not run["pooled"]],
        "insiders": [run for run in by_holes if run["pooled"]],
        "left_out": sorted(left_out, key=lambda run: -abs(run["change"])),
        "checks": {check["name"]: check for check in report["checks"]},
        "flagged": sorted(flagged, key=lambda each: -each["density"])[:_TOPICS_SHOWN],
        "flagged_count": len(flagged),
        "has_pairs": any(piece["pairs"] for piece in report["advice"]),
        "topic_plot": _topic_plot(report["topics"]),
        "size_plot": report["over_topics"] and _size_plot(report["over_topics"]["by_size"]),
    }


def _places_bar(run: dict[str, Any], drawn: str, runs: int) -> tuple[Markup, list[int]] | None:
    best, worst = (run[f"{end}_place_over_{drawn}"] for end in ("best", "worst"))
    if best is None:
        return None
    label = f"Place {run['place']}; with other {drawn}, {best} to {worst}"
    return interval_bar(run["place"], best, worst, scale=(1, runs), label=label), [best, worst]


def _topic_plot(topics: list[dict[str, Any]]) -> Markup | None:
    """Of very many topics, an even selection."""
    known = [each for each in topics if each["deepest_judged"]]
    dots = [
        Dot(
            each["topic"],
            round(100 * each["density"], 1),
            round(100 * each["deepest_relevant"] / each["deepest_judged"], 1),
            emphasised=each["is_dense"] or each["is_still_finding"],
        )
        for each in known[:: 1 + len(known) // _TOPICS_SHOWN]
    ]
    if len(dots) < 2:
        return None
    return scatter_plot(
        dots,
        label="Topics by their share of relevant documents, overall and at the deepest ranks",
        x_label="Relevant, % of all judged",
        y_label="Relevant, % at the deepest ranks",
        x_limit=100 * DENSE_ABOVE,
        named=len(dots) <= _TOPICS_NAMED,
    )


def _size_plot(sizes: list[dict[str, Any]]) -> Markup:
    taus = Series(
        "Tau", [each["topics"] for each in sizes], [each["kendall_tau"] for each in sizes]
    )
    return line_plot(
        [taus],
        label="Mean Kendall's tau to the present ranking, by the number of topics drawn",
        x_label="Topics drawn",
        y_label="Kendall's tau to this ranking",
        y_range=(0.8, 1),
    )
