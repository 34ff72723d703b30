"""How near does the Progress page's date come to the day on which a pool is finished?

    python -m benchmarks.forecast [CAMPAIGNS]

Campaigns are simulated vote by vote, with no code of the forecast. People differ in speed, their
days vary, and they take days off. A date is asked for after a quarter, half and three quarters of
each campaign's time.
"""

import os
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from statistics import fmean, median, quantiles

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "qrelsmith_site.settings")
os.environ.setdefault("QRELSMITH_DATA", tempfile.gettempdir() + "/qrelsmith-forecast")
django.setup()

from judging.staffing.allocations import Share, Staffing  # noqa: E402
from judging.staffing.outlook import Forecaster  # noqa: E402
from judging.staffing.pace import WINDOW, Activity  # noqa: E402
from judging.staffing.workload import Lot, Workload  # noqa: E402

MONDAY = datetime(2026, 1, 5, tzinfo=UTC)
TOPICS, POOL = 40, 1


@dataclass(frozen=True)
class Kind:
    name: str
    overlap: int = 1
    allocated: bool = False
    weekends_off: bool = True
    speeding_up: float = 0
    """By this share of the first day's speed, each day."""


KINDS = [
    Kind("Every day, one vote an item", weekends_off=False),
    Kind("Weekends off"),
    Kind("Weekends off, three votes an item", overlap=3),
    Kind("Weekends off, topics allocated", allocated=True),
    Kind("Weekends off, 2% faster each day", speeding_up=0.02),
]


class Campaign:
    def __init__(self, kind: Kind, seed: int) -> None:
        self.kind, self.draw = kind, (draw := random.Random(seed))
        self.speeds = {user: 25 * draw.lognormvariate(0, 0.4) for user in range(draw.randint(3, 8))}
        size = sum(self.speeds.values()) * draw.uniform(12, 30) / kind.overlap / TOPICS
        self.items: dict[int, list[set[int]]] = {
            topic: [set() for _ in range(max(1, round(size * draw.uniform(0.5, 1.5))))]
            for topic in range(1, TOPICS + 1)
        }
        people = len(self.speeds)
        self.topics = {
            user: [t for t in self.items if not kind.allocated or t % people == user]
            for user in self.speeds
        }
        self.start = MONDAY + timedelta(days=draw.randrange(5))
        self.daily: dict[int, list[int]] = defaultdict(list)
        self.on: dict[int, int] = {}

    def days(self) -> Iterator[Forecaster]:
        """What is known at the end of each day but the last."""
        while True:
            day = len(self.daily[0])
            is_off = self.kind.weekends_off and (self.start + timedelta(day)).weekday() > 4
            turns = []
            for user, speed in self.speeds.items():
                rests = is_off or self.draw.random() < 0.15
                today = speed * (1 + self.kind.speeding_up * day) * self.draw.gammavariate(4, 0.25)
                turns += [user] * (0 if rests else round(today))
            self.draw.shuffle(turns)
            given = Counter(user for user in turns if self._vote(user))
            for user in self.speeds:
                self.daily[user].append(given[user])
            if not any(self.items.values()):
                return
            yield self._known(day + 1)

    def _vote(self, user: int) -> bool:
        topic = self.on.pop(user, 0)
        if not any(user not in voters for voters in self.items.get(topic, [])):
            left = [t for t in self.topics[user] if any(user not in v for v in self.items[t])]
            if not left:
                return False
            topic = min(left, key=lambda t: (t in self.on.values(), t <= topic, t))
        self.on[user], items = topic, self.items[topic]
        place = next(n for n, voters in enumerate(items) if user not in voters)
        items[place].add(user)
        if len(items[place]) == self.kind.overlap:
            del items[place]
        return True

    def _known(self, day: int) -> Forecaster:
        lots = [
            Lot(topic, missing, missing, frozenset([POOL]), voters, count)
            for topic, items in self.items.items()
            for voters, count in Counter(map(frozenset, items)).items()
            for missing in [self.kind.overlap - len(voters)]
        ]
        shares = {u: Share(frozenset(t)) for u, t in self.topics.items() if self.kind.allocated}
        staffing = Staffing(shares, frozenset(self.speeds), {topic: [] for topic in self.items})
        activity = {}
        for user, daily in self.daily.items():
            if worked := [n for n, votes in enumerate(daily) if votes]:
                last, days = self.start + timedelta(worked[-1] + 0.5), min(day - worked[0], WINDOW)
                activity[user] = Activity(
                    sum(daily), last, [*[0] * WINDOW, *daily, 0][-WINDOW - 1 :], days
                )
        now = self.start + timedelta(day)
        return Forecaster(Workload(staffing, lots, {}), activity, dict(self.on), now)


def row(kind: Kind, campaigns: int) -> str:
    errors, shares, within, asked = [], [], [], 0
    for seed in range(campaigns):
        campaign = Campaign(kind, seed)
        known = list(campaign.days())
        finished = (campaign.start + timedelta(len(known))).date()
        for part in (0.25, 0.5, 0.75):
            then, asked = known[int(len(known) * part)], asked + 1
            outlook = then.outlook(POOL)
            if outlook.earliest and outlook.expected and outlook.latest:
                errors.append((outlook.expected - finished).days)
                shares.append(abs(errors[-1]) / ((finished - then.now.date()).days + 1))
                within.append(outlook.earliest <= finished <= outlook.latest)
    sizes = [abs(error) for error in errors]
    return (
        f"| {kind.name} | {len(errors) / asked:.0%} | {median(sizes):g} | {median(shares):.0%} "
        f"| {quantiles(sizes, n=10)[-1]:.0f} | {fmean(errors):+.1f} | {fmean(within):.0%} |"
    )


def main(campaigns: int) -> None:
    print(
        "| Campaigns | Had a date | Median error, days | Of the time left | 90th percentile, days "
        "| Mean, days too late | Within the range |"
    )
    print("|---|" + "--:|" * 6)
    for kind in KINDS:
        print(row(kind, campaigns), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
