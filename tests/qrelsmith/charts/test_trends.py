from datetime import UTC, datetime, timedelta, timezone
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qrelsmith.charts.times import TimeAxis
from qrelsmith.charts.trends import Event, Reading, Target, Trend, time_plot
from tests.qrelsmith.stats.scores import quick

START = datetime(2025, 11, 20, 10, 30, tzinfo=UTC)  # A Thursday
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def plot(readings, length=10 * HOUR, name="x", **options):
    times = TimeAxis(START, START + length)
    svg = time_plot([Trend(name, readings)], times, label=name, gap=HOUR, holding=(0, 1), **options)
    return ElementTree.fromstring(svg)


def classed(root, name):
    return [each for each in root.iter() if each.get("class") == name]


@pytest.mark.parametrize(
    ("length", "expected"),
    [
        (HOUR, ["10:30", "10:45", "11:00", "11:15", "11:30"]),
        (DAY, ["12:00", "18:00", "21 Nov", "06:00"]),
        (30 * DAY, ["24 Nov", "1 Dec", "8 Dec", "15 Dec"]),
        (90 * DAY, ["Dec", "2026", "Feb"]),
        (365 * DAY, ["2026", "Apr", "Jul", "Oct"]),
    ],
)
def test_ticks_fall_on_round_times_of_utc(length, expected):
    start = START.astimezone(timezone(timedelta(hours=5, minutes=45)))
    assert [text for _, text in TimeAxis(start, start + length).ticks()] == expected


@quick
@given(st.integers(0, 10**6), st.integers(10, 5 * 10**6))
def test_any_period_has_a_few_ticks_inside_it(offset, minutes):
    since = START + timedelta(minutes=offset)
    axis = TimeAxis(since, since + timedelta(minutes=minutes))

    assert 1 <= len(axis.ticks()) <= 6
    assert all(axis.since <= at <= axis.until for at, _ in axis.ticks())


def test_a_line_breaks_where_nothing_is_known_and_a_lone_reading_is_a_dot():
    values = {0: 1, 1: 0.5, 2: None, 3: 0, 4: 0, 7: 1}

    root = plot([Reading(START + hour * HOUR, value) for hour, value in values.items()])

    (line,), (dot,) = classed(root, "curve series-1"), classed(root, "curve series-1 lone")
    assert line.get("d") == "M0.0,0.0 100.0,55.0M300.0,110.0 400.0,110.0"
    assert dot.get("d") == "M700.0,0.0h0"


def test_a_bad_hour_stays_in_sight_in_a_year():
    at = START + 73 * DAY
    incident = Event("incident", "Recall fell", at, at + HOUR)

    root = plot([Reading(at, 0.9, worst=0.1)], 365 * DAY, events=[incident])

    assert classed(root, "curve series-1 worst")[0].get("d") == "M200.0,11.0V99.0"
    (shade,) = classed(root, "shade")
    assert (shade.get("x"), shade.get("width")) == ("20%", "0.1%")
    assert "1 Feb 2026, 10:30 UTC. x: 0.900, at worst 0.100" in root.itertext()


def test_a_target_is_in_range_and_named():
    root = plot([Reading(START, 0.5)], targets=[Target("Critical", 6)])

    assert classed(root, "target-line")[0].get("y1") == "0"
    assert "Critical" in root.itertext()


def test_crowded_events_share_a_mark_and_those_outside_have_none():
    notes = [Event("note", f"v{n}", START + n * timedelta(seconds=1)) for n in range(-3, 8)]

    (mark,) = classed(plot([], events=notes), "event note")

    assert mark[0].text.startswith("20 Nov 2025, 10:30 UTC: v0; ")
    assert mark[0].text.endswith("v4; and 3 more")


def test_names_and_notes_stay_text():
    name = '"><b>&%s{0}'
    options = {"events": [Event("note", name, START)], "targets": [Target(name, 1)]}

    root = plot([Reading(START, 1)], name=name, **options)

    assert sum(name in text for text in root.itertext()) == 3
    assert not any(each.tag == "b" or each.get("style") for each in root.iter())
