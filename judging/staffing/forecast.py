"""Playing the queue forward, with each person at a steady pace. Times are days from now."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from judging.staffing.workload import Lot

_STEPS = 3000
"""About how many turns are played. More would change no date."""
_GROWTH = 0.005
"""A turn lasts at least this share of the time gone by, or one slow person would take for ever."""

Needs = Counter[tuple[int, frozenset[int], frozenset[int]]]
"""A topic's items, by the votes that they need, who is done with them, and their pools."""


class Worker(NamedTuple):
    pace: float
    """Votes a day."""
    own: Collection[int] = ()
    topic: int = 0
    """The one that they are on."""


@dataclass
class Played:
    ended: dict[int, tuple[float, int]] = field(default_factory=dict)
    """By topic: when it gets its last vote, and from whom."""
    out_of_work: dict[int, float] = field(default_factory=dict)
    turns: list[tuple[float, int]] = field(default_factory=list)
    """When each ends, and its votes."""
    unfinished: list[Lot] = field(default_factory=list)
    """What none of the workers can take."""


def play(
    lots: Iterable[Lot], able: Mapping[int, Collection[int]], workers: Mapping[int, Worker]
) -> Played:
    """As the queue deals: own topics first, one that nobody is on, and each to its end."""
    needs: dict[int, Needs] = defaultdict(Counter)
    for lot in lots:
        if lot.ready:
            needs[lot.topic][lot.ready, lot.done, lot.pools] += lot.items
    queues = {
        user: _queues(worker, [topic for topic in needs if user in able[topic]])
        for user, worker in workers.items()
    }
    votes = sum(kind[0] * items for each in needs.values() for kind, items in each.items())
    team_pace = sum(worker.pace for worker in workers.values()) or 1
    shortest = votes / team_pace / max(20, _STEPS / max(len(workers), 1))
    on = {user: each.topic for user, each in workers.items() if user in able.get(each.topic, ())}
    played, clocks = Played(), [(0.0, user) for user in sorted(workers)]
    while clocks:
        now, user = heapq.heappop(clocks)
        topic = on.pop(user, None)
        if topic is None or not _has_work(needs[topic], user):
            topic = _next_topic(queues[user], user, needs, busy=set(on.values()))
        if topic is None:
            played.out_of_work[user] = now
            continue
        pace, on[user] = workers[user].pace, topic
        given = _vote(needs[topic], user, max(1, round(pace * max(shortest, now * _GROWTH))))
        end = now + given / pace
        played.ended[topic] = max(played.ended.get(topic, (0, user)), (end, user))
        played.turns.append((end, given))
        heapq.heappush(clocks, (end, user))
    played.unfinished = [
        Lot(topic, missing, missing, pools, done, items)
        for topic, each in needs.items()
        for (missing, done, pools), items in each.items()
    ]
    return played


def _queues(worker: Worker, topics: list[int]) -> list[deque[int]]:
    onwards = sorted(topics, key=lambda topic: (topic <= worker.topic, topic))
    return [deque(t for t in onwards if (t in worker.own) == is_own) for is_own in (True, False)]


def _has_work(needs: Needs, user: int) -> bool:
    return any(user not in done for _, done, _ in needs)


def _next_topic(
    queues: list[deque[int]], user: int, needs: Mapping[int, Needs], *, busy: set[int]
) -> int | None:
    for queue in queues:
        passed: list[int] = []
        while queue:
            topic = queue.popleft()
            if not _has_work(needs[topic], user):
                continue
            if topic not in busy:
                queue.extend(passed)
                return topic
            passed.append(topic)
        if passed:
            queue.extend(passed[1:])
            return passed[0]
    return None


def _vote(needs: Needs, user: int, most: int) -> int:
    """Everyone meets a topic's items in one order, so those that have votes come first."""
    given = 0
    for kind in sorted((k for k in needs if user not in k[1]), key=lambda k: -len(k[1])):
        missing, done, pools = kind
        taken = min(needs[kind], most - given)
        needs[kind] -= taken
        if not needs[kind]:
            del needs[kind]
        if missing > 1:
            needs[missing - 1, done | {user}, pools] += taken
        if (given := given + taken) == most:
            break
    return given
