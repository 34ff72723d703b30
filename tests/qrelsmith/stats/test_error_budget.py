from math import comb

import numpy as np
import pytest

from qrelsmith.stats.error_budget import (
    Budget,
    Counts,
    Level,
    Marks,
    burn_rate,
    is_beyond_chance,
    level_of,
    steps_to_recover,
)

USUAL = Marks(2, 5)


def of(total, bad):
    return Counts(total - bad, bad)


def levels(steps, target, marks=USUAL, windows=(1, 3, 6)):
    """After each step, with windows of so many steps."""
    sums = np.cumsum([Counts(), *steps], axis=0)
    return [
        level_of(
            *(Counts(*map(int, sums[end] - sums[max(end - size, 0)])) for size in windows),
            target,
            marks,
        )
        for end in range(1, len(sums))
    ]


def alerts_in(found):
    count, is_open = 0, False
    for level in found:
        count += level >= Level.WARNING and not is_open
        is_open = level >= Level.WARNING or (is_open and level != Level.CALM)
    return count


def test_the_budget_of_the_sre_workbook():
    """Chapter 2: at 99.9%, three million requests allow 3,000 errors, and 1,500 cost half."""
    budget = Budget(of(3_000_000, 1500), 0.999)
    assert (budget.allowed, budget.left, budget.is_spent) == (3000, 0.5, False)


@pytest.mark.parametrize(("bad", "rate"), [(1, 1), (2, 2), (10, 10), (1000, 1000)])
def test_the_burn_rates_of_the_sre_workbook(bad, rate):
    """Table 5-4, at 99.9%."""
    assert burn_rate(of(1000, bad), 0.999) == rate


@pytest.mark.parametrize(("rate", "hours", "used"), [(14.4, 1, 0.02), (6, 6, 0.05), (1, 72, 0.1)])
def test_what_the_workbooks_alerts_cost_of_thirty_days(rate, hours, used):
    """Table 5-8, with 10,000 requests an hour."""
    bad = round(rate * 10 * hours)
    assert burn_rate(of(10_000 * hours, bad), 0.999) == rate
    assert Budget(of(7_200_000, bad), 0.999).left == pytest.approx(1 - used)


def test_an_alert_comes_when_the_workbooks_formula_says_and_ends_with_the_short_window():
    """(1 - 0.999) / 0.15 x 60 minutes x 14.4 = 5.76, so in the sixth minute of 15% errors."""
    minutes = [of(1000, 0)] * 60 + [of(1000, 150)] * 10 + [of(1000, 0)] * 10
    found = levels(minutes, 0.999, Marks(14.4, 14.4), windows=(5, 30, 60))
    firing = [minute for minute, level in enumerate(found[60:], 1) if level == Level.CRITICAL]
    assert firing == list(range(6, 15))


@pytest.mark.parametrize(
    ("total", "bad", "target", "allowed", "left", "spent"),
    [
        (72_000, 900, 0.95, 3600, 0.75, False),
        (72_000, 719, 0.99, 720, 1 / 720, False),
        (72_000, 720, 0.99, 720, 0, True),
        (72_000, 1080, 0.99, 720, -0.5, True),
        (3, 3, 0.7, 0.9, -7 / 3, False),  # 0.3 ** 3 is 1 in 37.
        (6, 6, 0.7, 1.8, -7 / 3, True),  # 0.3 ** 6 is 1 in 1,372.
        (93, 1, 0.99, 0.93, -7 / 93, False),
        (0, 0, 0.99, 0, None, False),
    ],
)
def test_budgets_worked_by_hand(total, bad, target, allowed, left, spent):
    budget = Budget(of(total, bad), target)
    assert (budget.allowed, budget.is_spent) == (allowed, spent)
    assert budget.left == pytest.approx(left, abs=1e-9)


@pytest.mark.parametrize("target", [0.5, 0.7, 0.95, 0.999])
def test_chance_is_the_tail_of_the_binomial(target):
    for n in (2, 5, 12, 93):
        terms = [comb(n, k) * (1 - target) ** k * target ** (n - k) for k in range(n + 1)]
        for bad in range(n + 1):
            assert is_beyond_chance(of(n, bad), target) == (sum(terms[bad:]) < 0.001)


@pytest.mark.parametrize(
    ("short", "middle", "long", "level"),
    [
        ((100, 2), (300, 6), (600, 12), Level.UNSURE),  # On the mark, but 1 time in 50 by luck.
        ((1000, 20), (3000, 60), (6000, 120), Level.WARNING),
        ((1000, 50), (3000, 150), (6000, 300), Level.CRITICAL),
        ((1000, 500), (3000, 500), (60_000, 500), Level.UNSURE),  # Only the short window.
        ((1000, 0), (3000, 500), (6000, 500), Level.UNSURE),  # Only the long one.
        ((1000, 30), (3000, 500), (6000, 500), Level.WARNING),
        ((1000, 0), (3000, 0), (6000, 500), Level.CALM),
        ((1, 0), (1, 0), (3000, 500), Level.UNSURE),
        ((0, 0), (0, 0), (6000, 500), Level.UNSURE),
        ((0, 0), (0, 0), (6000, 0), Level.SILENT),
        ((0, 0), (0, 0), (0, 0), Level.SILENT),
    ],
)
def test_both_windows_must_be_over_the_mark(short, middle, long, level):
    assert level_of(of(*short), of(*middle), of(*long), 0.99, USUAL) == level


@pytest.mark.parametrize(
    ("target", "marks"), [(0.99, (2, 5)), (0.9, (2, 5)), (0.8, (2, 4)), (0.5, (1.5, 1.75))]
)
def test_a_low_target_lowers_marks_that_could_not_be_reached(target, marks):
    assert USUAL.within_reach(target) == marks
    assert levels([of(100, 90)], target, Marks(*marks)) == [Level.CRITICAL]


@pytest.mark.parametrize("bad", [(300, 0), (300, 0, 0), (22, 22, 22, 22, 22, 22, 18, 18, 18)])
def test_a_fault_that_comes_and_goes_is_one_alert(bad):
    assert alerts_in(levels([of(1000, each) for each in bad * 10], 0.99)) == 1


@pytest.mark.parametrize(("hourly", "target"), [(1, 0.7), (3, 0.7), (93, 0.99), (93, 0.95)])
def test_a_service_that_uses_half_its_budget_has_a_quiet_quarter(hourly, target):
    bad = np.random.default_rng(9).binomial(hourly, (1 - target) / 2, 90 * 24)
    steps = [of(hourly, int(each)) for each in bad]
    assert alerts_in(levels(steps, target, USUAL.within_reach(target))) == 0


@pytest.mark.parametrize(
    ("bad_by_day", "days"),
    [
        ([0] * 10, 0),
        ([0, 0, 150, 0, 0, 0, 0, 0, 0, 0], 3),  # The third day has to leave the window.
        ([0, 60, 0, 0, 0, 0, 0, 0, 0, 60], 2),
        ([0] * 9 + [150], 10),
        ([None] * 8 + [0, 45], 3),  # A young window fills: 45 of 5,000 is under 1%.
    ],
)
def test_when_a_budget_recovers(bad_by_day, days):
    history = [Counts() if bad is None else of(1000, bad) for bad in bad_by_day]
    assert steps_to_recover(history, 0.99) == days
