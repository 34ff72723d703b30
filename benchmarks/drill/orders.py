"""The work that the owner asks for, each with what must be there once it is done."""

import random
from dataclasses import dataclass, field
from typing import Any

TOPICS = ("t1", "t2", "t3", "t4")


@dataclass
class Order:
    kind: str
    name: str
    """Of its file, its pool's run or its release."""
    size: int | None
    """Its documents, results, labels or items. A release's lines are not known beforehand."""
    content: bytes = b""
    fields: dict[str, Any] = field(default_factory=dict)

    @property
    def request(self) -> dict[str, Any]:
        files = {"file": (self.name, self.content)}
        return {"files": files} if self.content else {"json": self.fields}


def topics() -> Order:
    return _upload("topics", "topics", [f"{topic}\tquery {topic}" for topic in TOPICS])


def documents(name: str, count: int) -> Order:
    lines = [f"{name}-{number}\tSome words to read, number {number}." for number in range(count)]
    return _upload("documents", name, lines)


def run(name: str, depth: int) -> Order:
    """It ranks the documents of the same name, if there are any."""
    lines = [f"{t} Q0 {name}-{n} {n + 1} {-n} {name}" for t in TOPICS for n in range(depth)]
    return _upload("runs", name, lines)


def labels(name: str, docs: int) -> Order:
    draw = random.Random(name)
    lines = [
        f"{topic},{name}-{number},{assessor},{draw.randrange(4)}"
        for topic in TOPICS
        for number in range(docs)
        for assessor in "ab"
    ]
    order = _upload("labels", name, ["topic,doc,assessor,grade", *lines])
    order.size = len(lines)
    return order


def pool(run_name: str, depth: int, votes: int) -> Order:
    fields = {"runs": [run_name], "depth": depth, "judgments_per_item": votes}
    return Order("pools", run_name, depth * len(TOPICS), fields=fields)


def release(name: str) -> Order:
    return Order("releases", name, None, fields={"name": name, "provisional": True})


def _upload(kind: str, name: str, lines: list[str]) -> Order:
    return Order(kind, name, len(lines), "".join(f"{line}\n" for line in lines).encode())
