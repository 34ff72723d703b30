"""The answers of one querying, gathered in a file so that texts do not fill the memory."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import astuple
from typing import IO, Any

from pooling.endpoints.reading import PATHS, Answer
from pooling.endpoints.recipes import Recipe
from pooling.endpoints.scores import can_keep, in_engine_order
from projects.outgoing.calls import Call
from qrelsmith.formats.documents import Document
from qrelsmith.wording import count_of, some_of


class Answers:
    """A line of JSON for each query. A document's text is on the first line that has any."""

    def __init__(
        self, file: IO[bytes], recipe: Recipe, calls: Mapping[str, Call], depth: int
    ) -> None:
        self.file, self._calls, self._depth = file, calls, depth
        self._reading = [recipe.engine, depth, *(getattr(recipe, f"{n}_path") for n in PATHS)]
        self.latency: dict[str, float] = {}
        self.sizes: dict[str, int] = {}
        self._with_text: set[str] = set()
        self._rankings: set[int] = set()
        self._ranked_by_place = self._repeats = 0

    def add(self, id: str, answer: Answer) -> None:
        scores = [hit.score for hit in answer.hits]
        documents = [hit.document for hit in answer.hits]
        new = (each for each in documents if each.id not in self._with_text)
        line = {
            "id": id,
            "digest": self._digest(id),
            "milliseconds": round(answer.milliseconds, 3),
            "docs": [each.id for each in documents],
            "scores": in_engine_order(scores),
            "by_place": not can_keep(scores),
            "repeats": answer.repeats,
            "documents": [each for each in new if (each.title + each.text).strip()],
        }
        self._take(line)

    def take_over(self, earlier: IO[bytes]) -> None:
        """All of them or, if any would now be asked or read in another way, none."""
        for line in map(json.loads, earlier):
            if line["id"] not in self._calls or line["digest"] != self._digest(line["id"]):
                return
        earlier.seek(0)
        for line in map(json.loads, earlier):
            self._take(line)

    def documents(self) -> Iterator[Document]:
        return (Document(*each) for line in self._lines() for each in line["documents"])

    def write_run(self, file: IO[bytes], tag: str) -> None:
        for line in self._lines():
            for rank, (doc, score) in enumerate(zip(line["docs"], line["scores"], strict=True), 1):
                file.write(f"{line['id']} Q0 {doc} {rank} {score!r} {tag}\n".encode())

    @property
    def empty(self) -> list[str]:
        return [id for id, size in self.sizes.items() if not size]

    @property
    def notes(self) -> list[str]:
        most, empty = max(self.sizes.values(), default=0), self.empty
        notes = (
            empty
            and f"The engine answered {_queries(len(empty))} with no results: {some_of(empty)}.",
            0 < most < self._depth
            and f"No query got more than {count_of(most, 'result')}, of the {self._depth:,} asked "
            "for. The engine may have a limit, or the request may lack {{depth}}.",
            most
            and len(self._rankings) == 1 < len(self.sizes)
            and "Every query got the same results. Does the engine read the query where it is put?",
            self._ranked_by_place
            and f"In {_queries(self._ranked_by_place)} the scores were missing or out of order. "
            "The run keeps the engine's order, and scores by rank there.",
            self._repeats
            and f"Left out for having the id of a better hit: {count_of(self._repeats, 'hit')}.",
            most and not self._with_text and "The paths to the title and the text found nothing.",
        )
        return [str(note) for note in notes if note]

    def _take(self, line: dict[str, Any]) -> None:
        self.file.write(json.dumps(line).encode() + b"\n")
        self.latency[line["id"]], self.sizes[line["id"]] = line["milliseconds"], len(line["docs"])
        self._with_text.update(each[0] for each in line["documents"])
        self._ranked_by_place += line["by_place"]
        self._repeats += line["repeats"]
        self._rankings.add(hash(tuple(line["docs"])))

    def _lines(self) -> Iterator[dict[str, Any]]:
        self.file.seek(0)
        return map(json.loads, self.file)

    def _digest(self, id: str) -> str:
        asked = json.dumps([*astuple(self._calls[id]), *self._reading])
        return hashlib.sha256(asked.encode()).hexdigest()


def _queries(number: int) -> str:
    return count_of(number, "query", "queries")
