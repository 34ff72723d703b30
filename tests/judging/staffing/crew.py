"""A campaign with topics to share out. It is stocked through the ORM, since uploads are slow."""

from datetime import timedelta

from django.utils import timezone

from judging import queue
from judging.models import Assignment
from pooling import pools
from pooling.items import Key
from pooling.models import PoolState
from projects.rubrics import current_rubric
from tests.judging.quality.trial import Trial


class Crew(Trial):
    def people(self, *names):
        return [self.person(name) for name in names]

    def pool(self, votes=1, **sizes):
        """Items for each topic that is named, as a pool of their own."""
        project = self.project
        self.texts([f"w{n:02}" for n in range(max(sizes.values()))])
        asks = {
            Key(pk, f"w{n:02}"): votes
            for pk, size in ((self.topic(key).pk, size) for key, size in sizes.items())
            for n in range(size)
        }
        number = project.pools.count() + 1
        pool = project.pools.create(number=number, state=PoolState.OPEN, choice={}, runs=[])
        pools.add_to_pool(pool, current_rubric(project).rubric, asks)
        return pool

    def tag(self, key, *segments):
        topic = self.topic(key)
        topic.segments = list(segments)
        topic.save()

    def call(self, method, path, **body):
        return self.campaign.owner.send(method, self.campaign.path + path, **body)

    def give(self, *people, **what):
        names = [person.name for person in people]
        return self.campaign.change("allocations/", "POST", people=names, **what)

    def keep(self, person, **what):
        return self.campaign.change(f"allocations/{person.name}/", "PUT", only_own=True, **what)

    def preview(self, method, path, **body):
        told = self.campaign.change(f"{path}?preview=true", method, **body)
        return " ".join(told["changes"]), " ".join(told["stays"])

    def topics_judged(self, person):
        return "".join(each.item.topic.key for each in self.answer_all(person))

    def left(self, person):
        return queue.progress_in_project(self.member(person)).left

    def held(self, person):
        return Assignment.objects.filter(assessor__user=person.user, state="leased").count()

    def history(self, person, *votes):
        """So many votes on each day, up to yesterday."""
        for back, count in zip(range(len(votes), 0, -1), votes, strict=True):
            given = [each.pk for each in self.answer(person, *[1] * count)]
            then = timezone.now() - timedelta(days=back)
            Assignment.objects.filter(pk__in=given).update(answered=then)
        self.project.pools.update(created=timezone.now() - timedelta(days=60))

    def page(self, path, **posted):
        browser, address = self.campaign.owner.browser(), f"/projects/{self.campaign.slug}/{path}"
        answer = browser.post(address, posted, follow=True) if posted else browser.get(address)
        assert answer.status_code == 200
        return " ".join(answer.text.split())
