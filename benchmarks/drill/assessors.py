"""Simulated assessors, who judge without a pause whatever happens to the server."""

import random
import threading
import uuid
from typing import Any, NamedTuple

from benchmarks.drill.calling import Caller
from benchmarks.drill.waiting import Stuck

PROJECT = "api/v1/projects/p/"
THINKING_SECONDS = 0.6
SHARE_CORRECTED, SHARE_SENT_LATE = 0.15, 0.1


class Answer(NamedTuple):
    assignment: str
    key: str
    grade: int


class Assessor(threading.Thread):
    """Through the API."""

    def __init__(self, caller: Caller, seed: str) -> None:
        super().__init__(daemon=True)
        self.caller, self._draw = caller, random.Random(seed)
        self.acknowledged: list[Answer] = []
        self.found_stored = 0
        """Answers whose first reply was lost after the commit."""
        self.stopping = threading.Event()
        self.fault: Exception | None = None

    def run(self) -> None:
        try:
            while not self.stopping.wait(self._draw.uniform(0, THINKING_SECONDS)):
                self._take_a_step()
        except Exception as error:
            self.fault = error

    def _take_a_step(self) -> None:
        recent, chance = self.acknowledged[-5:], self._draw.random()
        if recent and chance < SHARE_SENT_LATE:
            # A copy that was held up on its way, perhaps until after its correction.
            self._send(self._draw.choice(recent), is_copy=True)
            return
        correcting = recent and chance < SHARE_SENT_LATE + SHARE_CORRECTED
        if assignment := self._draw.choice(recent).assignment if correcting else self._next():
            [grade] = self._draw.choices(range(4), weights=[6, 2, 1, 1])
            answer = Answer(assignment, uuid.uuid4().hex, grade)
            self._send(answer)
            self.acknowledged.append(answer)

    def _next(self) -> str | None:
        shown = self.caller.call("POST", f"{PROJECT}assignments/next/")
        return shown.json()["id"] if shown.content else None

    def _send(self, answer: Answer, *, is_copy: bool = False) -> None:
        path = f"api/v1/assignments/{answer.assignment}/judgment/"
        reply = self.caller.call("POST", path, json=_fields(answer))
        self.found_stored += reply.status_code == 200 and not is_copy


class DeskAssessor(Assessor):
    """Through the judging page's exchange, with a session."""

    _EXCHANGE = "projects/p/judge/exchange/"

    def sign_in(self, link: str, user: int) -> None:
        http = self.caller.http
        http.get(link)
        form = {"csrfmiddlewaretoken": http.cookies["csrftoken"], "password": uuid.uuid4().hex}
        http.post(link, data={"action": "redeem", **form})
        token = http.get(self._EXCHANGE).json()["token"]
        http.headers.update({"X-CSRFToken": token, "HX-Request": "true"})
        self._user, self._hand = user, []

    def _next(self) -> str | None:
        if not self._hand:
            self._exchange([])
        return self._hand[0] if self._hand else None

    def _send(self, answer: Answer, *, is_copy: bool = False) -> None:
        # The first rubric of a new installation.
        self._exchange([{"id": answer.assignment, "rubric": 1, **_fields(answer)}])

    def _exchange(self, answers: list[dict[str, Any]]) -> None:
        sent = {"user": self._user, "rubric": 1, "answers": answers}
        reply = self.caller.call("POST", self._EXCHANGE, json=sent).json()
        if any(reply["refused"]):
            raise Stuck(f"The desk's answer was refused: {reply['refused']}")
        self._hand = reply["hand"]


def _fields(answer: Answer) -> dict[str, Any]:
    return {"grade": answer.grade, "submission_key": answer.key}
