from typing import Any

from django.http import HttpRequest, HttpResponse
from markupsafe import Markup
from rest_framework.exceptions import ValidationError

from evaluation.estimates import telling
from evaluation.estimates.figures import ESTIMATES, Row
from evaluation.estimates.question import (
    METHODS,
    SAMPLED,
    EstimatesInput,
    method_for,
    question_of,
    samples_of_runs,
)
from evaluation.outlook import SPLITS
from evaluation.pages.outlook import OFFERED
from evaluation.scope import splits_of
from judging.assistant.labels import labellers
from projects.access import Member, Permission
from projects.errors import Conflict
from projects.web.api import validated
from projects.web.figures import figures_for, show_figures
from projects.web.forms import sentences
from projects.web.pages import project_page, show
from projects.web.templating import figure
from qrelsmith.charts.interval import interval_bar
from qrelsmith.charts.scatter import Dot, scatter_plot
from qrelsmith.errors import InputError

_TEMPLATE = "evaluation/estimates.html"


@project_page(get=Permission.SEE_RESULTS)
def estimates(request: HttpRequest, member: Member) -> HttpResponse:
    context = _choices(member) | {"chosen": request.GET.dict()}
    try:
        return _show(request, member, context)
    except Conflict as lack:
        return show(request, member, _TEMPLATE, lacking=str(lack), **context)
    except ValidationError as error:
        problem = " ".join(sentences(error.detail))
    except InputError as error:
        problem = f"{str(error).rstrip('.')}."
    page = show(request, member, _TEMPLATE, problem=problem, **context)
    page.status_code = 400
    return page


def _show(request: HttpRequest, member: Member, context: dict[str, Any]) -> HttpResponse:
    asked = validated(EstimatesInput, request.GET)
    context["chosen"]["method"] = method_for(member.project, asked)
    question = question_of(member, asked)
    shown = figures_for(request, member, ESTIMATES, **question)
    told = telling.told_to(member, question, shown)
    if "export" in asked and told["topics"]:
        return telling.download(member, told)
    context["chosen"] = {name: str(value) for name, value in question.items()}
    rows = told["results"]
    context |= {"found": told, "rows": _with_bars(rows), "chart": _chart(rows, told["measure"])}
    return show_figures(request, member, _TEMPLATE, shown, **context)


def _choices(member: Member) -> dict[str, Any]:
    project = member.project
    splits = {} if member.is_under_seal else splits_of(project)
    # Read first: if it ends meanwhile, the page still knows to look again.
    draw = member.visible_jobs().filter(arguments__strategy=SAMPLED).order_by("pk").last()
    numbers = samples_of_runs(project).values_list("number", flat=True)
    return {
        "jobs": [draw] if draw and (draw.is_pending or draw.error) else [],
        "methods": METHODS,
        "offered": OFFERED,
        "splits": {name: label for name, label in splits.items() if name in SPLITS},
        "samples": {str(number): f"Pool {number}" for number in numbers},
        "models": {str(each.public_id): each.name for each in labellers(project)},
    }


def _with_bars(rows: list[Row]) -> list[tuple[Row, Markup]]:
    scale = (0.0, max((row["high"] for row in rows), default=0) or 1.0)

    def bar(row: Row) -> Markup:
        value, low, high = row["estimate"], row["low"], row["high"]
        label = f"Estimated at {figure(value)}, from {figure(low)} to {figure(high)}"
        return interval_bar(value, low, high, scale=scale, label=label)

    return [(row, bar(row)) for row in rows]


def _chart(rows: list[Row], measure: str) -> Markup:
    dots = [
        Dot(row["run"], row["plain_score"], row["estimate"], (row["low"], row["high"]), not place)
        for place, row in enumerate(rows)
    ]
    label = "Each run's estimate and interval, against its plain score. The table has the numbers."
    return scatter_plot(dots, label=label, x_label="Plain score", y_label=f"Estimated {measure}")
