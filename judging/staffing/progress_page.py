from collections.abc import Sequence
from itertools import accumulate

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.formats import date_format
from markupsafe import Markup

from judging.staffing import pace
from judging.staffing.inputs import DueInput
from judging.staffing.outlook import Prospect
from judging.staffing.progress import Progress, set_due
from projects.access import Member, Permission
from projects.web.forms import Form
from projects.web.pages import go_to, page_of, project_page, show
from qrelsmith.charts.lines import Series, line_plot
from qrelsmith.charts.svg import element

_POINTS = 60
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
    standing = Progress(member.project)
    page = page_of(request, standing.topics_in_order())
    busiest = max((max(each.activity.daily) for each in standing.people), default=0)
    return show(
        request,
        member,
        "judging/staffing/progress.html",
        progress=standing,
        people=[(each, _bars(each.activity.daily, busiest)) for each in standing.people],
        page=page,
        topics=standing.topics(list(page)),
        burn_down=_burn_down(standing),
        idle_days=standing.daily.count(0),
        window=pace.WINDOW,
    )


def _burn_down(standing: Progress) -> Markup | None:
    if not any(each.outlook.prospect == Prospect.UNDER_WAY for each in standing.pools):
        return None
    left = sum(lot.ready * lot.items for lot in standing.work.lots)
    now = standing.now
    since_midnight = (now.hour + now.minute / 60) / 24
    earlier = [standing.votes_today, *reversed(standing.daily)]
    past = [0.0, *(-since_midnight - back for back in range(len(earlier)))]
    turns = sorted(standing.forecaster.played.turns)
    ahead = [(0.0, left), *zip((end for end, _ in turns), _falling(left, turns), strict=True)]
    ahead = [*ahead[:: max(1, len(ahead) // _POINTS)], ahead[-1]]
    series = [
        Series("So far", past, list(accumulate(earlier, initial=left))),
        Series("At the present pace", [x for x, _ in ahead], [y for _, y in ahead]),
    ]
    coming = (each.pool.due for each in standing.pools if each.timing)
    dated = [day for day in coming if day and day >= now.date()]
    days = (min(dated) - now.date()).days + 1 - since_midnight if dated else 0
    # Far off, it would squeeze the other two into a corner.
    if 0 < days < 3 * (ahead[-1][0] + len(earlier)):
        series.append(Series("Next due date", [days, days], [0, left + sum(earlier)]))
    return line_plot(
        series,
        label="Votes left, day by day, in all pools that are being judged",
        x_label="Days from now",
        y_label="Votes left",
        y_range=(0, left),
    )


def _falling(left: int, turns: Sequence[tuple[float, int]]) -> list[int]:
    return [left - given for given in accumulate(votes for _, votes in turns)]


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
