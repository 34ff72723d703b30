"""A change of who may judge what: telling what it would do, and making it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction

from judging import leases
from judging.models import Assignment, Purpose
from judging.models.staffing import Allocation, OwnTopicsOnly
from judging.staffing.allocations import Share, Staffing
from judging.staffing.shortages import enough_people
from judging.staffing.workload import Workload
from projects import jobs
from projects.access import Member, Permission
from projects.database import batches
from projects.members import ROLES_CHANGED
from projects.models import Project
from qrelsmith.wording import count_of, some_of


@dataclass(frozen=True)
class Change:
    by: Member
    before: Workload
    """Only the topics that matter to the change have been read."""
    staffing: Staffing

    @classmethod
    def to(
        cls, staffing: Staffing, by: Member, workforce: Workload, *, reading: Iterable[int] = ()
    ) -> "Change":
        """It also reads each topic whose people change, unless they are plenty before and after."""
        was, now = workforce.able, workforce.under(staffing).able
        thin = {
            topic
            for topic, enough in enough_people(by.project).items()
            if topic in was
            and min(len(was[topic]), len(now[topic])) < enough
            and was[topic] != now[topic]
        }
        return cls(by, workforce.reading(by.project, thin.union(reading)), staffing)

    @cached_property
    def after(self) -> Workload:
        return self.before.under(self.staffing)

    @cached_property
    def _keys(self) -> dict[int, str]:
        return dict(self.by.project.topics.values_list("pk", "key"))

    def topics(self, topics: Iterable[int]) -> str:
        """Such as "2 topics (401, 402)"."""
        keys = [self._keys[pk] for pk in sorted(topics) if pk in self._keys]
        return f"{count_of(len(keys), 'topic')} ({some_of(keys)})"

    def items(self, count: int) -> str:
        # The count moves with work and not with a check, which would give the check away.
        return count_of(count, "open item") if self.by.can(Permission.OVERSEE) else "open items"

    def lost_leases(self) -> list[Assignment]:
        return _held_in_vain(self.by.project, self.staffing)

    def on_shortages(self) -> list[str]:
        """Where work is stranded that was not, and where it no longer is."""
        earlier, later = self.before.shortages, self.after.shortages
        worse = {
            topic: now
            for topic, now in later.items()
            if topic not in earlier
            or now.items > earlier[topic].items
            or now.people < earlier[topic].people
        }
        nobody = [topic for topic, now in worse.items() if not now.people]
        few = [topic for topic, now in worse.items() if now.people]
        sentences = [
            f"{cause} {self.topics(topics)}: {self.items(sum(later[t].items for t in topics))} "
            "cannot be finished until someone is added."
            for cause, topics in (("Nobody can judge", nobody), ("Too few people can judge", few))
            if topics
        ]
        if mended := earlier.keys() - later.keys():
            sentences.append(f"There are enough people again for {self.topics(mended)}.")
        return sentences

    @property
    def strands_work(self) -> bool:
        earlier = self.before.shortages
        return any(
            topic not in earlier or now.items > earlier[topic].items
            for topic, now in self.after.shortages.items()
        )

    @transaction.atomic
    def store(self) -> bool:
        """Only the differences are written, so that a change made meanwhile is kept."""
        project, earlier = self.by.project, self.before.staffing
        changed = [
            (user, earlier.share_of(user), share)
            for user, share in self.staffing.shares.items()
            if share != earlier.share_of(user)
        ]
        for user, old, new in changed:
            _store(project, user, old, new)
        if changed:
            leases.expire(project, self.lost_leases())
            # An item may have been waiting for a vote that can no longer come, or now can.
            jobs.announce(project, ROLES_CHANGED)
        return bool(changed)


def _held_in_vain(project: Project, staffing: Staffing) -> list[Assignment]:
    """A check goes with the work around it, or it would stand out."""
    people = staffing.people()
    held = leases.held(project).filter(purpose__in=[Purpose.WORK, Purpose.CHECK])
    return [
        each
        for each in held.select_related("item", "assessor__user")
        if each.assessor.user_id not in people.get(each.item.topic_id, staffing.assessors)
    ]


def _store(project: Project, user: int, old: Share, new: Share) -> None:
    own = project.allocations.filter(user=user)
    by_segment = own.filter(topic=None).values_list("pk", "segment")
    own.filter(
        pk__in=[pk for pk, name in by_segment if name in old.segments - new.segments]
    ).delete()
    for topics in batches(old.topics - new.topics):
        own.filter(topic__in=topics).delete()
    # A topic may have been removed since the change was planned.
    added = (new.topics - old.topics).intersection(project.topics.values_list("pk", flat=True))
    rules = [Allocation(project=project, user_id=user, topic_id=pk) for pk in added]
    rules += [
        Allocation(project=project, user_id=user, segment=name)
        for name in new.segments - old.segments
    ]
    Allocation.objects.bulk_create(rules, ignore_conflicts=True)
    if new.only_own:
        OwnTopicsOnly.objects.get_or_create(project=project, user_id=user)
    elif old.only_own:
        OwnTopicsOnly.objects.filter(project=project, user=user).delete()
