"""Histories written straight into the tables, and the owner's view of them at any time."""

from datetime import timedelta
from itertools import count

from monitoring import clock
from monitoring.log.ingesting import ingest
from monitoring.models.schedules import Check, Schedule
from monitoring.slos.review import review
from projects.access import member_of
from tests.monitoring.scenes import HOUR, START

DAY = timedelta(days=1)
GATE, OVERRIDE = "monitoring/gate/", "monitoring/gate/override/"
SETTINGS = "monitoring/slos/settings/"


class Service:
    """Its clock moves only when it is told to."""

    def __init__(self, campaign):
        self.campaign, self.now, self._ids = campaign, START, count()
        self.member = member_of(campaign.owner.user, campaign.slug)
        self.project = self.member.project

    def checks(self, number=1, *, name="live", every=HOUR, bad=0, stale=0, errors=0, slow=0):
        """Of 100 topics. Before each, the clock moves on."""
        asked = {"project": self.project, "name": name, "minutes": every / timedelta(minutes=1)}
        schedule = Schedule.objects.get_or_create(**asked)[0]
        counts = {"bad": bad, "stale": stale, "errors": errors, "slow": slow}
        counts |= {"queries": 100, "good": 100 - bad - stale - errors}
        Check.objects.bulk_create(
            Check(schedule=schedule, at=self.wait(every), outage=errors == 100, **counts)
            for _ in range(number)
        )

    def log(self, number, **fields):
        """Queries of a minute ago."""
        fields = {"time": self.now - timedelta(minutes=1), "query": "tea", **fields}
        with clock.held_at(self.now):
            ingest(self.member, [{"id": str(next(self._ids)), **fields} for _ in range(number)])

    def wait(self, span):
        self.now += span
        return self.now

    def call(self, method, path, by=None, **body):
        with clock.held_at(self.now):
            return (by or self.campaign.owner).send(method, self.campaign.path + path, **body)

    def set(self, **sections):
        return self.campaign.change(SETTINGS, **sections)

    def standing(self, kind):
        listed = self.call("GET", "monitoring/slos/").json()["objectives"]
        return next(each for each in listed if each["objective"] == kind)

    def gate(self):
        answer = self.call("GET", GATE)
        assert answer.status_code == (200 if answer.json()["open"] else 409)
        return answer.json()

    def alerts(self):
        """After a review: the pattern, severity and state of every alert there has been."""
        with clock.held_at(self.now):
            review(self.project)
        return [(a.pattern, a.severity, a.state) for a in self.project.alerts.order_by("pk")]

    def trail(self, action):
        events = self.project.audit_events.filter(action=action).order_by("pk")
        return [(event.actor.username, event.detail) for event in events]
