"""The kills, and the proof of where each one landed."""

import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import NamedTuple

from benchmarks.drill import checks, orders
from benchmarks.drill.assessors import PROJECT
from benchmarks.drill.campaign import Campaign
from benchmarks.drill.orders import Order
from benchmarks.drill.waiting import Stuck, wait_for

JOBS = ("runs", "documents", "labels", "pools", "releases")
JUDGING, UPLOAD, UNTIL_GIVEN_UP = "judging", "an upload", "one job, until it is given up"
KILLS_TO_GIVE_UP = 4
MOST_MISSES = 8
# More than one batch of rows each, so that there is a middle.
DOCUMENTS, POOL_DEPTH, RUN_DEPTH, LABELLED_DOCS = 4100, 600, 2500, 100
_STAGED = {
    "documents": "SELECT 1 FROM projects_unit JOIN projects_upload u ON u.id = upload_id "
    "WHERE NOT u.published LIMIT 1",
    "pools": "SELECT 1 FROM pooling_poolitem JOIN pooling_pool p ON p.id = pool_id "
    "WHERE p.state = 'building' LIMIT 1",
}


class Strike(NamedTuple):
    victim: str
    aim: str = JUDGING

    @property
    def kills(self) -> int:
        return KILLS_TO_GIVE_UP if self.aim == UNTIL_GIVEN_UP else 1


class Striker:
    def __init__(self, campaign: Campaign, seed: int) -> None:
        self._campaign, self._site, self._draw = campaign, campaign.site, random.Random(seed)
        self._numbers = count(1)
        self._longest_wait = dict.fromkeys(JOBS, 0.2)
        self.kills: Counter[Strike] = Counter()
        self.landed: Counter[Strike] = Counter()
        self.half_made: Counter[Strike] = Counter()

    def carry_out(self, strike: Strike) -> None:
        if strike.aim in JOBS:
            self._during_a_job(strike)
        elif strike.aim == UPLOAD:
            self._during_an_upload(strike)
        elif strike.aim == UNTIL_GIVEN_UP:
            self._until_given_up(strike)
        else:
            time.sleep(self._draw.uniform(0, 0.5))
            self._kill(strike)
            self._restart(strike)
        self._campaign.wait_for_judging()
        if strike.victim in ("redis", "consensus worker", "beat"):
            self._campaign.wait_for_consensus()

    def _kill(self, strike: Strike) -> None:
        self._site.processes[strike.victim].kill()
        self.kills[strike] += 1

    def _restart(self, strike: Strike) -> None:
        self._site.restore(may_have_ended=(strike.victim,))

    def _during_a_job(self, strike: Strike) -> None:
        """It has landed if the attempt that was seen running never finished."""
        campaign, kind = self._campaign, strike.aim
        # In turns: once rows or files are half written, and after a seeded wait.
        by_sign = kind != "labels" and self.kills[strike] % 2 == 0
        for _ in range(MOST_MISSES):
            order = self._new_order(kind)
            job = campaign.ask(order)
            is_half_made = self._watch_for_signs(kind)
            if attempt := self._catch(job, kind, is_half_made if by_sign else None):
                self._kill(strike)
                self._restart(strike)
                campaign.faults += checks.all_or_nothing(self._site.rows, order, done=False)
                ended = campaign.ended(job)
                landed = ended.attempts > attempt or ended.state == "failed"
                self.landed[strike] += landed
                self.half_made[strike] += landed and by_sign
            campaign.see_through(order, job)
            if attempt and self.landed[strike]:
                return
            self._longest_wait[kind] /= 2
        raise Stuck(f"No kill landed in the {kind} in {MOST_MISSES} tries.")

    def _catch(self, job: str, kind: str, sign: Callable[[], bool] | None) -> int | None:
        """The attempt that runs at the chosen moment, or None if the job is over by then."""
        look = self._campaign.job
        wait_for("a job to start", lambda: look(job).state != "queued", every=0.01)
        if sign is None:
            time.sleep(self._draw.uniform(0, self._longest_wait[kind]))
        else:
            wait_for("a sign", lambda: sign() or look(job).state != "running", every=0.002)
        row = look(job)
        return row.attempts if row.state == "running" else None

    def _watch_for_signs(self, kind: str) -> Callable[[], bool]:
        if kind in _STAGED:
            return lambda: bool(self._site.rows(_STAGED[kind]))
        before = set(self._site.files.glob(f"projects/*/{kind}/*"))
        return lambda: not before.issuperset(self._site.files.glob(f"projects/*/{kind}/*"))

    def _during_an_upload(self, strike: Strike) -> None:
        """Once its file is on the disk. It has landed if the sender heard nothing good."""
        campaign, order = self._campaign, self._new_order("runs")
        is_stored = self._watch_for_signs("uploads")
        with ThreadPoolExecutor(1) as thread:
            sent = thread.submit(campaign.owner.once, "POST", f"{PROJECT}runs/", **order.request)
            wait_for("an upload", lambda: is_stored() or sent.done(), every=0.001)
            self._kill(strike)
        self._restart(strike)
        self.landed[strike] += sent.result() is None
        self.half_made[strike] += sent.result() is None
        campaign.see_through(order, campaign.ask(order))

    def _until_given_up(self, strike: Strike) -> None:
        campaign, order = self._campaign, orders.documents("hopeless", 3 * DOCUMENTS)
        job = campaign.ask(order)
        for attempt in range(1, KILLS_TO_GIVE_UP + 1):
            wait_for("an attempt", lambda n=attempt: campaign.job(job).attempts >= n, every=0.01)
            self._kill(strike)
            self._restart(strike)
        row = campaign.ended(job)
        if f"interrupted {KILLS_TO_GIVE_UP} times" in row.error:
            self.landed[strike] += KILLS_TO_GIVE_UP
        else:
            campaign.faults.append(f"After {KILLS_TO_GIVE_UP} kills, a job ended as {row}")
        campaign.see_through(order, job)

    def _new_order(self, kind: str) -> Order:
        name = f"{kind}{next(self._numbers)}"
        if kind == "pools":
            # Its documents have no text, so that the assessors keep to the first pool.
            run = orders.run(name, POOL_DEPTH)
            self._campaign.see_through(run, self._campaign.ask(run))
            return orders.pool(name, POOL_DEPTH, votes=2)
        if kind == "documents":
            return orders.documents(name, DOCUMENTS)
        if kind == "labels":
            return orders.labels(name, LABELLED_DOCS)
        return orders.run(name, RUN_DEPTH) if kind == "runs" else orders.release(name)
