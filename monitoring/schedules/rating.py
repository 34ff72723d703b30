"""Whether each topic is good, bad or stale, and a check's figures from that."""

from collections.abc import Collection
from functools import partial
from itertools import chain, islice
from statistics import fmean
from typing import TypedDict

from monitoring.models.schedules import NEARLY_NOTHING, NOTABLE_FALL, Check
from monitoring.schedules.golden import MEASURES, Figures, Golden
from monitoring.schedules.rankings import Lists
from monitoring.slos.objectives import Floor

MOST_FALLS, MOST_DOCUMENTS = 50, 5
_ROUNDING = 1e-9


class Lost(TypedDict):
    doc: str
    was: int
    now: int | None


class Fall(TypedDict):
    topic: str
    stale: bool
    recall: float
    floor: float
    baseline: float | None
    lost: list[Lost]
    """Relevant documents that have left the baseline's top k, with their ranks."""
    unjudged: list[str]
    """Those that have come into the top k."""


def rate(check: Check, golden: Golden, lists: Lists, baseline: Lists, floor: Floor) -> None:
    """Fill in the figures of a check that has its `k`."""
    now, before = golden.score(lists, check.k), golden.score(baseline, check.k)
    if len(lists) == len(golden.topics):
        for name in MEASURES:
            setattr(check, name, fmean(now[name].values()))
    if len(baseline) == len(golden.topics):
        check.baseline_recall = fmean(before["recall"].values())
    rated = [topic for topic in lists if topic in golden.with_relevant]
    floors = _floors(floor, rated, before["recall"])
    under = {t: least for t, least in floors.items() if now["recall"][t] < least - _ROUNDING}
    falls = _falls(golden, check.k, under, lists, baseline, now, before) if under else []
    stale = {fall["topic"] for fall in falls if fall["stale"]}
    check.good, check.bad = len(floors) - len(under), len(under) - len(stale)
    check.stale, check.unrated = len(stale), len(rated) - len(floors)
    both = lists.keys() & baseline.keys()
    check.mrr_down = _has_fallen(now["mrr"], before["mrr"], both - stale)
    # An empty list has no judged share.
    shown = {topic for topic in both if lists[topic]}
    judged_fell = partial(_has_fallen, now["judged"], before["judged"])
    in_the_bad = check.bad >= check.stale and judged_fell(shown & (under.keys() - stale))
    check.judged_down = in_the_bad or judged_fell(shown)
    check.judged_gone = judged_fell(shown, NEARLY_NOTHING)
    falls.sort(key=lambda f: (f["stale"] != check.is_stale, f["recall"] / f["floor"], f["topic"]))
    check.fallen = falls[:MOST_FALLS]


def _floors(floor: Floor, topics: list[str], baseline: dict[str, float]) -> dict[str, float]:
    if floor.min_recall is not None:
        return dict.fromkeys(topics, floor.min_recall)
    return {topic: floor.baseline_share * baseline[topic] for topic in topics if topic in baseline}


def _falls(
    golden: Golden,
    k: int,
    floors: dict[str, float],
    lists: Lists,
    baseline: Lists,
    now: Figures,
    before: Figures,
) -> list[Fall]:
    # What the baseline found for any topic was in the index then, and so has not come in since.
    seen, falls = set(chain(*baseline.values())), []
    for topic, grades in golden.grades_of([*floors]).items():
        docs, earlier = lists[topic], baseline.get(topic, [])
        relevant = {doc for doc, grade in grades.items() if grade >= golden.level}
        ranks = {doc: rank for rank, doc in enumerate(docs, 1)}
        without_new = [doc for doc in docs if doc in grades or doc in seen]
        if len(docs) >= len(earlier):
            # What the new ones have left no room for is not known to be lost.
            without_new += [doc for doc in earlier[len(without_new) : k] if doc not in ranks]
        would_be = len(relevant.intersection(without_new[:k], earlier)) / len(relevant)
        lost = (
            Lost(doc=doc, was=rank, now=ranks.get(doc))
            for rank, doc in enumerate(earlier[:k], 1)
            if doc in relevant and doc not in docs[:k]
        )
        unjudged = (doc for doc in docs[:k] if doc not in grades and doc not in earlier[:k])
        falls.append(
            Fall(
                topic=topic,
                stale=would_be >= floors[topic] - _ROUNDING,
                recall=now["recall"][topic],
                floor=floors[topic],
                baseline=before["recall"].get(topic),
                lost=list(islice(lost, MOST_DOCUMENTS)),
                unjudged=list(islice(unjudged, MOST_DOCUMENTS)),
            )
        )
    return falls


def _has_fallen(
    now: dict[str, float],
    before: dict[str, float],
    topics: Collection[str],
    to: float = NOTABLE_FALL,
) -> bool:
    return sum(now[t] for t in topics) < to * sum(before[t] for t in topics) - _ROUNDING
