"""Topics that probably have many more relevant documents than were found."""

from dataclasses import dataclass

import numpy as np

from qrelsmith.trust.study import NEVER, Study

DENSE_ABOVE = 0.4
STILL_FINDING_FROM = 1 / 3
FEWEST_FOUND = 3


@dataclass(frozen=True)
class TopicYield:
    topic: str
    judged: int
    relevant: int
    density: float
    is_dense: bool
    complete_to: int | None
    """The rank down to which every result of every pooled run is judged."""
    deepest_judged: int | None
    """The documents that first appear in the last third of those ranks."""
    deepest_relevant: int | None
    is_still_finding: bool

    @property
    def is_unfinished(self) -> bool:
        return self.is_dense or self.is_still_finding


def yields_of(study: Study, *, by_rank: bool = True) -> list[TopicYield]:
    """In the order of the study's topics. `by_rank` needs all the runs that were pooled."""
    judged = study.count_by_topic(study.is_judged).tolist()
    relevant = study.count_by_topic(study.is_relevant).tolist()
    deepest = _deepest(study) if by_rank and study.pooled_runs else [(None,) * 3] * len(judged)
    return [
        TopicYield(
            *(topic, size, found),
            density=found / size if size else 0.0,
            is_dense=size > 0 and found / size > DENSE_ABOVE,
            complete_to=depth,
            deepest_judged=new,
            deepest_relevant=hits,
            is_still_finding=bool(
                new and hits and hits >= FEWEST_FOUND and hits / new >= STILL_FINDING_FROM
            ),
        )
        for topic, size, found, (depth, new, hits) in zip(
            study.topics, judged, relevant, deepest, strict=True
        )
    ]


def _deepest(study: Study) -> list[tuple[int, int, int]]:
    first_hole, longest = np.full(len(study.topics), NEVER), np.zeros(len(study.topics), np.int64)
    for run in study.pooled_runs:
        first_hole = np.minimum(first_hole, run.first_hole)
        np.maximum.at(longest, study.rescorer.topic_of_list, run.listing.lengths)
    complete_to = np.minimum(first_hole - 1, longest)
    end = complete_to[study.topic_of_line]
    is_deep = (3 * study.best_rank > 2 * end) & (study.best_rank <= end) & study.is_judged
    new, hits = study.count_by_topic(is_deep), study.count_by_topic(is_deep & study.is_relevant)
    return list(zip(complete_to.tolist(), new.tolist(), hits.tolist(), strict=True))
