"""Deadlines as people type them. The expected instants are worked out by hand."""

import pytest

from pooling.instants import read_instant, spelled, zone_named
from projects.errors import Refusal


@pytest.mark.parametrize(
    ("typed", "zone", "universal", "shown_in"),
    [
        ("2030-01-31T23:59:59", "anywhere on earth", "2030-02-01T11:59:59", "AoE"),
        ("2030-01-31T23:59:59-12:00", None, "2030-02-01T11:59:59", "AoE"),
        ("2030-01-31 12:00Z", None, "2030-01-31T12:00:00", "UTC"),
        ("2030-01-31T12:00+05:30", None, "2030-01-31T06:30:00", "UTC+05:30"),
        ("2030-01-31T12:00", "-03:30", "2030-01-31T15:30:00", "UTC-03:30"),
        ("2030-01-31T12:00", "europe/paris", "2030-01-31T11:00:00", "Europe/Paris"),
        ("2030-07-31T12:00", "Europe/Paris", "2030-07-31T10:00:00", "Europe/Paris"),
        ("2030-02-01T11:59:59Z", "AoE", "2030-02-01T11:59:59", "AoE"),
    ],
)
def test_an_offset_or_a_zone_fixes_the_instant(typed, zone, universal, shown_in):
    instant, kept = read_instant(typed, zone and zone_named(zone), field="deadline")

    assert (instant.isoformat(), kept) == (f"{universal}+00:00", shown_in)


@pytest.mark.parametrize(
    ("typed", "zone", "cause"),
    [
        ("2030-01-31T23:59", None, "in no time zone"),
        ("2030-01-31", "UTC", "not a day and time"),
        ("2030-01-31-12:00", "UTC", "not a day and time"),
        ("01/02/2030 12:00", "UTC", "not a day and time"),
        ("2030-02-30T12:00Z", None, "not a day and time"),
        ("9999-12-31T23:59-12:00", None, "not a day and time"),
        ("2030-03-31T02:30", "Europe/Paris", "twice or never"),
        ("2030-10-27T02:30", "Europe/Paris", "twice or never"),
    ],
)
def test_a_time_that_could_mean_several_instants_or_none_is_refused(typed, zone, cause):
    with pytest.raises(Refusal, match=cause):
        read_instant(typed, zone, field="deadline")


@pytest.mark.parametrize("zone", ["EST", "CET", "Etc/GMT+12", "Paris", "+25:00", "localtime"])
def test_a_zone_that_misleads_is_refused(zone):
    with pytest.raises(Refusal, match="not a time zone"):
        zone_named(zone)


def test_a_deadline_is_shown_in_its_zone_and_in_utc():
    instant, zone = read_instant("2030-01-31T23:59:59-12:00", None, field="deadline")

    assert spelled(instant, zone) == (
        "31 Jan 2030, 23:59:59 Anywhere on Earth (1 Feb 2030, 11:59:59 UTC)"
    )
