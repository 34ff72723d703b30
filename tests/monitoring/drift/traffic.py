"""A simulated search service. It is healthy, though its hours, weekdays and users differ."""

from datetime import UTC, datetime, timedelta

import numpy as np

from monitoring import clock
from monitoring.log.ingesting import MOST_EVENTS, ingest
from monitoring.models.alerts import Alert
from monitoring.watching import TICK
from projects import jobs
from projects.access import member_of
from projects.database import batches
from projects.models import Project
from tests.campaign import run_jobs

MONDAY = datetime(2026, 1, 5, tzinfo=UTC)
WORDS = [
    "cheap",
    "red",
    "shoes",
    "winter",
    "coat",
    "kitchen",
    "table",
    "garden",
    "chair",
    "best",
    "small",
    "wooden",
    "lamp",
]
SUBJECTS = np.random.default_rng(0).normal(size=(5, 8))
"""Those of work, of shopping, of the night and of the weekend, and one that nobody asks about."""
OFTEN_SAID = "please find the quarterly compliance report archive for the northern region"


def day(number):
    return MONDAY + timedelta(days=number)


class Service:
    def __init__(self, campaign, *, seed=0, daily=300, wobble=0.0):
        """`wobble` is how far, as a share, one day's mix differs from the same day's next week."""
        self.campaign, self.seed, self.daily, self.wobble = campaign, seed, daily, wobble
        Project.objects.filter(slug=campaign.slug).update(seed=seed)  # The detectors' come from it.

    @property
    def owner(self):
        return member_of(self.campaign.owner.user, self.campaign.slug)

    def events(self, since, until, *, drifted=0.0, only="", heavy=0, daily=None):
        """Times are in days. `drifted` of the queries, in the segment `only`, are of a new kind."""
        random = np.random.default_rng([self.seed, round(since * 1440)])
        count = round((daily or self.daily) * (until - since))
        for place, time in enumerate(random.uniform(since, until, count + heavy)):
            luck = np.random.default_rng([self.seed, int(time), 1]).normal(0, self.wobble, 2)
            is_night, is_weekend = time % 1 < 0.3, int(time) % 7 >= 5
            user = int(random.integers(20 * self.daily))
            device = "phone" if random.random() < 0.4 + 0.3 * is_weekend + luck[0] else "desktop"
            subject = int(random.random() < 0.5 + luck[1])
            if random.random() < 0.5 and (is_night or is_weekend):
                subject = 2 if is_night else 3
            query = " ".join(random.choice(WORDS, 1 + user % 3 + 2 * (subject >= 2)))
            if place >= count:
                user, subject, query = "crawler", 4, OFTEN_SAID
            elif random.random() < drifted and only in ("", device):
                subject, query = 4, f"{query} {OFTEN_SAID}"
            yield {
                "id": f"{round(since * 1440)}-{place}",
                "time": day(time),
                "query": query,
                "user": f"u{user}",
                "segments": [f"device={device}", *["plan=rare"] * (place % 50 == 0)],
                "features": {"on_phone": device == "phone"},
                "embedding": (SUBJECTS[subject] + random.normal(0, 0.5, 8)).tolist(),
            }

    def log(self, since, until, *, change=dict, **how):
        with clock.held_at(day(until)):
            for events in batches(map(change, self.events(since, until, **how)), MOST_EVENTS):
                ingest(self.owner, events)

    def tick(self, time):
        with clock.held_at(day(time)):
            jobs.announce(self.owner.project, TICK)
            run_jobs()

    def live(self, since, until, **how):
        self.log(since, until, **how)
        self.tick(until)

    def latest(self, kind="covariate"):
        return next(
            r for r in self.campaign.get("monitoring/drift/")["results"] if r["kind"] == kind
        )

    def set(self, **kinds):
        return self.campaign.change("monitoring/drift/settings/", **kinds)

    def alerts(self):
        found = Alert.objects.filter(key__startswith="drift:").order_by("pk")
        return [(alert.key.removeprefix("drift:"), alert.state) for alert in found]
