from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.formats import date_format
from markupsafe import Markup

from judging.staffing import pace
from judging.staffing.inputs import DueInput
from judging.staffing.outlook import Outlook, Prospect
from judging.staffing.progress import set_due
from judging.staffing.progress_figures import PROGRESS, day_gone_by
from pooling.models import Pool
from projects.access import Member, Permission
from projects.models import Project
from projects.web.figures import figures_for, show_figures
from projects.web.forms import Form
from projects.web.pages import ROWS_PER_PAGE, go_to, page_of, project_page
from qrelsmith.charts.lines import Series, line_plot
from qrelsmith.charts.svg import element

_BAR, _BARS_HIGH = 6, 22


@project_page(post=Permission.POOL)
def due(request: HttpRequest, member: Member, id: int) -> HttpResponse:
    form = Form(DueInput, request)
    if form.is_valid():
        with form.showing_refusals():
            day = set_due(member, id, **form.values).due
            told = f"is due on {date_format(day, 'j F Y')}" if day else "has no due date"
            messages.success(request, f"Pool {id} {told}.")
    for error in form.all_errors:
        messages.error(request, error)
    return go_to("progress", member)


@project_page(get=Permission.OVERSEE)
def progress(request: HttpRequest, member: Member) -> HttpResponse:
    shown = figures_for(request, member, PROGRESS)
    context = _context(request, member.project, shown.content) if shown.content else {}
    return show_figures(request, member, "judging/staffing/progress.html", shown, **context)


def _context(request: HttpRequest, project: Project, figures: dict[str, Any]) -> dict[str, Any]:
    """Due dates and queries are read afresh."""
    now, rows = timezone.now(), project.pools.in_bulk()
    pools = [_with_due(each, rows[each["pk"]], now.date()) for each in figures["pools"]]
    page = page_of(request, figures["topics"])
    topics = project.topics.in_bulk([row["pk"] for row in page])
    people = Paginator(figures["people"], ROWS_PER_PAGE).get_page(request.GET.get("people"))
    busiest = max((max(each["daily"]) for each in figures["people"]), default=0)
    daily, line = figures["daily"], figures["burn_down"]
    due_dates = [each["pool"].due for each in pools if each["timing"]]
    return {
        "short": figures["short_topics"],
        "pools": pools,
        "page_of_people": people,
        "people": [_drawn(person, busiest) for person in people],
        "page": page,
        "topics": [row | {"topic": topics[row["pk"]]} for row in page if row["pk"] in topics],
        "burn_down": line and _burn_down(line, due_dates, now),
        "days": len(daily),
        "idle_days": daily.count(0),
        "window": pace.WINDOW,
    }


def _with_due(counted: dict[str, Any], pool: Pool, today: date) -> dict[str, Any]:
    dates: dict[str, Any] = {
        name: day and date.fromisoformat(day) for name, day in counted["dates"].items()
    }
    outlook = Outlook(Prospect(counted["prospect"]), counted["votes_left"], **dates)
    return counted | {"pool": pool, "outlook": outlook, "timing": outlook.timing(pool.due, today)}


def _drawn(person: dict[str, Any], busiest: int) -> dict[str, Any]:
    last = person["last_active"] and datetime.fromisoformat(person["last_active"])
    return person | {"last_active": last, "bars": _bars(person["daily"], busiest)}


def _burn_down(line: dict[str, Any], due_dates: list[date], now: datetime) -> Markup:
    (past, had), (ahead, will_have) = line["so_far"], line["ahead"]
    series = [Series("So far", past, had), Series("At the present pace", ahead, will_have)]
    dated = [day for day in due_dates if day >= now.date()]
    days = (min(dated) - now.date()).days + 1 - day_gone_by(now) if dated else 0
    # Far off, it would squeeze the other two into a corner.
    if 0 < days < 3 * (ahead[-1] + len(past) - 1):
        series.append(Series("Next due date", [days, days], [0, had[-1]]))
    return line_plot(
        series,
        label="Votes left, day by day, in all pools that are being judged",
        x_label="Days from now",
        y_label="Votes left",
        y_range=(0, had[0]),
    )


def _bars(daily: Sequence[int], most: int) -> Markup:
    heights = [max(2, _BARS_HIGH * votes / most) if votes else 1 for votes in daily]
    bars = (
        element(
            "rect",
            class_=None if votes else "idle",
            x=day * _BAR,
            y=_BARS_HIGH - height,
            width=_BAR - 1,
            height=height,
        )
        for day, (votes, height) in enumerate(zip(daily, heights, strict=True))
    )
    label = "Votes a day, up to today: " + ", ".join(map(str, daily))
    size = {"width": _BAR * len(daily), "height": _BARS_HIGH}
    return element("svg", *bars, class_="days", role="img", aria_label=label, **size)
