"""Every expected time is worked out by hand."""

from datetime import UTC, date, datetime, timedelta

import pytest

from judging.staffing.allocations import Share, Staffing
from judging.staffing.outlook import Forecaster
from judging.staffing.pace import Activity
from judging.staffing.workload import Lot, Workload

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
ANN, BOB, CAT = 1, 2, 3


def lot(topic, items, votes=1, *, pool=1, done=(), ready=None):
    ready = votes if ready is None else ready
    return Lot(topic, votes, ready, frozenset([pool]), frozenset(done), items)


def did(*votes, today=0):
    """On each day, up to yesterday."""
    idle = next((back for back, count in enumerate(reversed([*votes, today])) if count), 30)
    daily = [*[0] * 14, *votes, today][-15:]
    return Activity(sum(daily), NOW - timedelta(days=idle), daily, len(votes))


def steady(pace):
    return did(*[pace] * 14)


def outlook(lots, activity, *, given=None, pool=1, assessors=(), **more):
    shares = {user: Share(frozenset(topics)) for user, topics in (given or {}).items()}
    staffing = Staffing(shares, frozenset([*activity, *assessors]), {t: [] for t in range(1, 9)})
    return Forecaster(Workload(staffing, lots, {}), activity, {}, NOW).outlook(pool, **more)


def test_shared_work_goes_at_the_sum_of_the_paces():
    found = outlook([lot(1, 600), lot(2, 400)], {ANN: steady(70), BOB: steady(30)})

    assert found.days == pytest.approx(10, abs=0.1)
    assert (found.expected, found.waits_for) == (date(2026, 3, 11), frozenset())


def test_the_slow_owner_of_a_topic_is_the_bottleneck():
    lots, people = [lot(1, 600), lot(2, 400)], {ANN: steady(90), BOB: steady(10)}

    found = outlook(lots, people, given={BOB: [2]})

    assert (found.days, found.waits_for) == (pytest.approx(40), {BOB})


def test_a_quick_person_cannot_give_both_votes():
    assert outlook(
        [lot(1, 100, votes=2)], {ANN: steady(100), BOB: steady(5)}
    ).days == pytest.approx(20)


def test_one_pool_delays_another():
    lots, people = [lot(1, 100, pool=2), lot(2, 50)], {ANN: steady(10)}

    assert outlook(lots, people).days == pytest.approx(15)
    assert outlook(lots, people, pool=2).days == pytest.approx(10)


def test_days_off_count_and_widen_the_range():
    week = [14] * 5 + [0, 0]

    uneven, even = (outlook([lot(1, 100)], {ANN: days}) for days in (did(*week, *week), steady(10)))

    assert uneven.days == pytest.approx(10) == even.days
    assert uneven.earliest < even.earliest == even.latest < uneven.latest


@pytest.mark.parametrize(
    ("lots", "activity", "prospect"),
    [
        ([], {}, "done"),
        ([lot(1, 9)], {ANN: did(today=500)}, "too_early"),
        ([lot(1, 9)], {ANN: did(3, 3, 3)}, "too_early"),
        ([lot(1, 9)], {ANN: did(*[0] * 14)}, "stalled"),
        ([lot(1, 9)], {ANN: did(50, 50, *[0] * 8)}, "stalled"),
        ([lot(1, 9, ready=0)], {ANN: steady(9)}, "waiting_for_text"),
        ([lot(1, 9, done=[ANN])], {ANN: steady(9)}, "too_few_people"),
    ],
)
def test_no_date_is_given_where_none_can_be(lots, activity, prospect):
    found = outlook(lots, activity)

    assert (found.prospect, found.expected) == (prospect, None)


def test_it_names_who_has_not_started_on_their_own_topics():
    found = outlook([lot(1, 9), lot(2, 9)], {ANN: steady(9)}, given={CAT: [2]}, assessors=[CAT])

    assert (found.prospect, found.waits_for) == ("stalled", {CAT})


def test_the_date_is_set_against_the_due_day():
    found = outlook([lot(1, 100)], {ANN: did(*[20, 0] * 7)})
    timings = {
        due: found.timing(date(2026, *due), NOW.date())
        for due in ((2, 28), (3, 10), (3, 11), (4, 30))
    }

    assert list(timings.values()) == ["overdue", "late", "at_risk", "on_time"]
