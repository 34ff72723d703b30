"""The seeded files of a campaign of any size, half-way through its judging."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np

from benchmarks.scale.texts import texts

DEPTH = 1000
SHALLOW = 100
SHALLOW_RUNS = 9
SEGMENTS = ("news", "health", "travel", "code")
DAYS = 30
TOKENS, SESSIONS = "tokens.json", "sessions.json"
"""In the data folder, by user name. Tokens are written last, so they mark a finished project."""
_WORDS_IN_A_DOCUMENT = 60
_ITEMS_PER_ASSESSOR = 5000


@dataclass(frozen=True)
class Shape:
    """Every item asks for two votes. Half of the topics have them, and the rest have none."""

    items: int

    @property
    def topics(self) -> int:
        return self.items // DEPTH

    @property
    def assessors(self) -> list[str]:
        return [f"assessor-{n}" for n in range(max(4, self.items // _ITEMS_PER_ASSESSOR))]

    @cached_property
    def documents(self) -> tuple[list[str], list[str]]:
        """The texts, each pooled for ten topics on average, and their words, commonest first."""
        return texts(max(2 * DEPTH, self.items // 10), _WORDS_IN_A_DOCUMENT, seed=1)

    def topic_lines(self) -> Iterator[str]:
        words = self.documents[1]
        yield "id\tquery\tsegments"
        for topic in range(self.topics):
            query = f"{words[topic + 20]} {words[topic + 5000]}"
            yield f"{topic}\t{query}\t{SEGMENTS[topic % len(SEGMENTS)]}"

    def document_lines(self) -> Iterator[str]:
        return (f"d{number}\t{text}" for number, text in enumerate(self.documents[0]))

    def run_lines(self, number: int, depth: int = SHALLOW) -> Iterator[str]:
        """Each run sees the same merit through noise of its own."""
        draw = np.random.default_rng([2, number])
        for topic in range(self.topics):
            docs, merit = self._candidates(topic)
            scores = merit + draw.normal(0, 0.5 + number % 10 / 10, DEPTH)
            for rank, at in enumerate(np.argsort(-scores)[:depth].tolist(), 1):
                yield f"{topic} Q0 d{docs[at]} {rank} {scores[at]:.4f} run-{number}"

    def label_lines(self) -> Iterator[str]:
        """topic, doc, assessor, grade, comment, seconds and time. One in fifty has a comment."""
        draw, names, words = np.random.default_rng(3), self.assessors, self.documents[1]
        judged, start = self.topics // 2, datetime.now(UTC) - timedelta(days=DAYS)
        for topic in range(judged):
            docs, merit = self._candidates(topic)
            first = start + timedelta(days=(DAYS - 1) * topic / judged)
            for name in draw.choice(names, 2, replace=False):
                grades = np.digitize(merit + draw.normal(0, 0.2, DEPTH), [0.8, 1.4, 2.0])
                seconds = draw.integers(3, 40, DEPTH)
                ends = seconds.cumsum().tolist()
                for at in range(DEPTH):
                    comment = " ".join(words[at : at + 8]) if at % 50 == 0 else ""
                    time = (first + timedelta(seconds=ends[at])).isoformat(timespec="seconds")
                    yield f"{topic},d{docs[at]},{name},{grades[at]},{comment},{seconds[at]},{time}"

    def _candidates(self, topic: int) -> tuple[list[int], np.ndarray]:
        draw = np.random.default_rng([1, topic])
        docs = draw.choice(len(self.documents[0]), DEPTH, replace=False)
        return docs.tolist(), draw.normal(size=DEPTH)
