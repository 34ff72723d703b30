"""Assessors at their desks on a real server, while runs are imported and scored.

Each answer is timed from the moment at which it was due, so a stalled server cannot hide a wait by
putting off the next request.
"""

import json
import random
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchmarks.driving import Browser, Desk, Project
from benchmarks.scale.shape import DEPTH, SESSIONS, TOKENS, Shape

PAUSE_SECONDS = 5
WARM_UP_SECONDS = 15
OWNER_LOOKS_EVERY = 15
LONGEST_BACKLOG_SECONDS = 20


@dataclass(frozen=True)
class Outcome:
    seconds: list[float]
    """One for each judgment after the warm-up."""
    runs: int
    """Imported and scored meanwhile."""


def under_load(address: str, folder: Path, shape: Shape, assessors: int, seconds: int) -> Outcome:
    people = json.loads((folder / SESSIONS).read_text())
    owner = Project(address, json.loads((folder / TOKENS).read_text())["owner"])
    run = "\n".join(shape.run_lines(0, DEPTH))
    desks = [Desk(address, **people[name]) for name in shape.assessors[:assessors]]
    before, over, start = owner.get("")["counts"]["judgments"], threading.Event(), time.monotonic()
    timed_from = start + WARM_UP_SECONDS
    with ThreadPoolExecutor(assessors + 2) as threads:
        submitting = threads.submit(_submit_runs, owner, run, over)
        watching = threads.submit(_watch, Browser(address, people["owner"]["session"]), over)
        judging = [
            threads.submit(_judge, desk, random.Random(seed), start, timed_from + seconds)
            for seed, desk in enumerate(desks)
        ]
        try:
            answers = [answer for each in judging for answer in each.result()]
        finally:
            over.set()
    watching.result()
    if (stored := owner.get("")["counts"]["judgments"] - before) != len(answers):
        raise RuntimeError(f"{len(answers)} judgments were acknowledged, and {stored} stored.")
    return Outcome([took for due, took in answers if due >= timed_from], submitting.result())


def _judge(desk: Desk, draw: random.Random, start: float, end: float) -> list[tuple[float, float]]:
    """When each answer was due, and how long it took. Pauses vary, so answers come in clumps."""
    answers, due = [], start + draw.uniform(0, PAUSE_SECONDS)
    # An overloaded server does not get to work off its backlog for ever.
    while due < end and time.monotonic() < end + LONGEST_BACKLOG_SECONDS:
        time.sleep(max(0, due - time.monotonic()))
        desk.judge(draw.choice((0, 0, 0, 0, 0, 0, 1, 2)))
        answers.append((due, time.monotonic() - due))
        due += PAUSE_SECONDS * draw.uniform(0.5, 1.5)
    return answers


def _submit_runs(owner: Project, run: str, over: threading.Event) -> int:
    """One after the other, with no pause. Those that were scored in time are counted."""
    for done in count():
        accepted = owner.send("runs/", [run.replace("run-0", uuid.uuid4().hex[:8])])
        while not _is_scored(owner, accepted["job"]):
            if over.wait(0.5):
                return done
    raise AssertionError


def _is_scored(owner: Project, upload: str) -> bool:
    jobs = owner.get("jobs/?page_size=12")["results"]
    if failed := [job["error"] for job in jobs if job["error"]]:
        raise RuntimeError(failed)
    waiting = [job for job in jobs if job["state"] != "done"]
    return not any(job["id"] == upload or job["title"] == "Score the runs" for job in waiting)


def _watch(browser: Browser, over: threading.Event) -> None:
    while not over.wait(OWNER_LOOKS_EVERY):
        browser.send("")
        browser.send("progress/")
