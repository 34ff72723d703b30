"""A small project with a release and a schedule, and checks of it at any time."""

from datetime import UTC, datetime, timedelta

from monitoring import clock, ticks
from monitoring.models.schedules import Schedule
from monitoring.schedules import recording
from monitoring.schedules.schedules import add_schedule
from projects.access import member_of
from tests.campaign import Campaign, run_jobs, upload
from tests.remembering import remembered

START, HOUR = datetime(2026, 3, 2, tzinfo=UTC), timedelta(hours=1)
TOPICS = [str(number) for number in range(1, 11)]


def ranked(topic):
    """Of its four relevant documents, a and b are in the top 5, and c and d below the top 10."""
    return [f"{topic}{letter}" for letter in "axbpqrstuvcd"]


def lists(*, bad=0, stale=0, failed=0):
    """The first topics lose a and b, the next sink under new documents, and the last fail."""
    found = {topic: ranked(topic) for topic in TOPICS[: len(TOPICS) - failed]}
    for topic in TOPICS[:bad]:
        found[topic] = [f"{topic}{letter}" for letter in "xuv"]
    for topic in TOPICS[bad : bad + stale]:
        found[topic] = [*(f"{topic}new{n}" for n in range(10)), *ranked(topic)]
    return found


class Watched:
    """Ten topics, the release v1, and the schedule "live" for pushed runs, made at START."""

    def __init__(self):
        self.campaign = campaign = Campaign()
        campaign.do("topics/", file=upload("".join(f"{t}\tquery {t}\n" for t in TOPICS)))
        self.release("v1")
        with clock.held_at(START):
            self.id = add_schedule(self.member, name="live").public_id
        self.path = f"monitoring/schedules/{self.id}/"

    @property
    def member(self):
        return member_of(self.campaign.owner.user, self.campaign.slug)

    @property
    def project(self):
        return self.member.project

    @property
    def schedule(self):
        return Schedule.objects.get(public_id=self.id)

    def release(self, name, topics=TOPICS, **grades):
        grades = {"a": 2, "b": 1, "c": 1, "d": 1, "x": 0} | grades
        lines = (f"{t} 0 {t}{doc} {grade}\n" for t in topics for doc, grade in grades.items())
        self.campaign.do("releases/", name=name, file=upload("".join(lines)))

    def check(self, at=START, answers=None, *, jobs=True, **damage):
        """A check of `answers` or of `lists(**damage)`. The first whole one is the baseline."""
        with clock.held_at(at):
            check = recording.record(self.schedule, answers or lists(**damage))
            if jobs:
                run_jobs()
        return check


@remembered
def watched():
    return Watched()


def tick_at(time):
    with clock.held_at(time):
        ticks.tick()
        run_jobs()
