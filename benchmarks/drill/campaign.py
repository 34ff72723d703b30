"""The project under fire: its owner, its assessors, and the record of what they were told."""

from collections import Counter
from typing import NamedTuple
from uuid import UUID

from benchmarks.drill import checks, orders
from benchmarks.drill.assessors import PROJECT, Answer, Assessor, DeskAssessor
from benchmarks.drill.calling import Caller, Setbacks
from benchmarks.drill.installation import Installation
from benchmarks.drill.orders import Order
from benchmarks.drill.waiting import Stuck, wait_for

THROUGH_THE_API = ("api-1", "api-2", "api-3")
AT_THE_DESK = ("desk-1", "desk-2")
VOTES = 3
_PASSING_CAUSES = ("It was interrupted", "disk is full")


class JobRow(NamedTuple):
    state: str
    attempts: int
    error: str


class Campaign:
    def __init__(self, site: Installation, *, depth: int) -> None:
        self.site, self.setbacks = site, Setbacks()
        self.orders: list[Order] = []
        self.faults: list[str] = []
        self.retried: Counter[str] = Counter()
        names = [*THROUGH_THE_API, *AT_THE_DESK]
        tokens = dict(map(str.split, site.command("user", "add", "owner", *names).splitlines()))
        self.owner = self._caller(tokens["owner"])
        self.owner.call("POST", "api/v1/projects/", json={"slug": "p", "name": "Drill"})
        for name in names:
            self.owner.call(
                "POST", f"{PROJECT}members/", json={"username": name, "role": "assessor"}
            )
        first = [orders.topics(), orders.documents("base", depth), orders.run("base", depth)]
        first += [orders.pool("base", depth, VOTES), orders.labels("first", 5)]
        asked = [(order, self.ask(order)) for order in first]
        self.assessors = [Assessor(self._caller(tokens[name]), name) for name in THROUGH_THE_API]
        self.assessors += [self._at_the_desk(name) for name in AT_THE_DESK]
        for order, job in asked:
            self.see_through(order, job)
        for assessor in self.assessors:
            assessor.start()
        self.wait_for_judging()

    @property
    def acknowledged(self) -> list[Answer]:
        return [answer for assessor in self.assessors for answer in assessor.acknowledged]

    def ask(self, order: Order) -> str:
        self.orders.append(order)
        return self.owner.call("POST", f"{PROJECT}{order.kind}/", **order.request).json()["job"]

    def job(self, job: str) -> JobRow:
        query = "SELECT state, attempts, error FROM projects_job WHERE public_id = '{}'"
        return JobRow(*self.site.rows(query.format(UUID(job).hex))[0])

    def ended(self, job: str) -> JobRow:
        wait_for("a job to end", lambda: self.job(job).state in ("done", "failed"))
        return self.job(job)

    def see_through(self, order: Order, job: str) -> None:
        """As an owner would, it retries a job that says why it failed and invites a retry."""
        while (row := self.ended(job)).state == "failed":
            self.faults += checks.all_or_nothing(self.site.rows, order, done=False)
            if not (causes := [cause for cause in _PASSING_CAUSES if cause in row.error]):
                raise Stuck(f"The {order.kind} {order.name} failed: {row.error}")
            self.retried[causes[0]] += 1
            job = self.owner.call("POST", f"api/v1/jobs/{job}/retry/").json()["job"]

    def wait_for_judging(self) -> None:
        """Until every assessor has had another judgment acknowledged."""
        before = {each: len(each.acknowledged) for each in self.assessors}

        def all_went_on() -> bool:
            self._require_assessors()
            return all(len(each.acknowledged) > count for each, count in before.items())

        wait_for("every assessor to judge again", all_went_on)

    def wait_for_consensus(self) -> None:
        """Until a job for it that is asked for from now on has been done."""
        [(last,)] = self.site.rows("SELECT max(id) FROM projects_job")
        newer = f"SELECT 1 FROM projects_job WHERE id > {last} AND state = 'done' AND "
        wait_for("consensus to go on", lambda: self.site.rows(f"{newer} lane = 'consensus'"))

    def come_to_rest(self) -> None:
        for assessor in self.assessors:
            assessor.stopping.set()
        for assessor in self.assessors:
            assessor.join()
        self._require_assessors()
        pending = "SELECT 1 FROM projects_job WHERE state IN ('queued', 'running')"
        wait_for("the last jobs", lambda: not self.site.rows(pending))

    def _require_assessors(self) -> None:
        for assessor in self.assessors:
            if assessor.fault:
                raise assessor.fault

    def _caller(self, token: str) -> Caller:
        return Caller(self.site.address, self.setbacks, {"Authorization": f"Token {token}"})

    def _at_the_desk(self, name: str) -> DeskAssessor:
        link = self.site.command("user", "link", name)
        assessor = DeskAssessor(Caller(self.site.address, self.setbacks, {}), name)
        [(user,)] = self.site.rows(f"SELECT id FROM projects_user WHERE username = '{name}'")
        assessor.sign_in(link[link.index("link/") :].strip(), user)
        return assessor
