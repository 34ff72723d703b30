"""One sitting: it keeps the desk supplied with holes, and the merged qrels up to date."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

import polars as pl
from django.db import connection

from evaluation.candidates import queued_pairs
from evaluation.standing_grades import grades_now
from judging.assessors import assessor_for
from judging.models import State
from judging.next_item import available
from pooling import pools
from pooling.items import Key, items_in_force
from pooling.models import ItemStatus, PoolState
from projects import jobs
from projects.access import Member
from projects.database import snapshot
from projects.rubrics import current_rubric
from projects.topics import topic_ids
from qrelsmith.commands.output import warn
from qrelsmith.errors import InputError
from qrelsmith.formats.qrels import format_qrels
from qrelsmith.selection.candidates import PAIR, candidates_of
from qrelsmith.selection.goal import Goal
from qrelsmith.selection.holes import Holes, holes_of
from workflows.laptop.files import Given
from workflows.laptop.report import Standing
from workflows.pool_choice import PoolChoice
from workflows.pool_items import items_for, stale_pairs

_POLL_SECONDS = 0.2
# The next batch is queued while so many are still to come, so that the desk never runs dry.
_IN_RESERVE = 6


class Sitting:
    def __init__(self, me: Member, given: Given, write: Callable[[bytes], None]) -> None:
        self._project, self._given, self._write = me.project, given, write
        self._assessor = assessor_for(me)
        self._rubric = current_rubric(me.project).rubric
        self._goal = Goal(given.measure, tuple(self._rubric.scale), me.project.seed)
        self._pool = me.project.pools.create(
            number=me.project.pools.count() + 1,
            state=PoolState.OPEN,
            choice=asdict(PoolChoice(depth=given.depth, runs=[])),
            runs=[],
        )
        self._seen: object = None
        self._reported: list[tuple[str, str, int]] | None = None
        self._is_settled = False

    def begin(self) -> bool:
        """Whether there is anything to judge, or to correct."""
        standing = self._standing()
        self._write(format_qrels(standing.merged))
        standing.print_start()
        self._top_up(standing.holes)
        return bool(self._waiting() or standing.own.height)

    @contextmanager
    def followed(self) -> Iterator[None]:
        stopping = threading.Event()

        def follow() -> None:
            while not stopping.wait(_POLL_SECONDS):
                self._take_a_turn()
            connection.close()

        thread = threading.Thread(target=follow, name="holes", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()

    def end(self) -> None:
        standing = self._standing()
        self._write(format_qrels(standing.merged))
        self._report(standing)

    def _take_a_turn(self) -> None:
        if self._has_reserve():
            return
        # Every answer is followed by a job, which settles it.
        is_busy, waiting = jobs.pending(self._project).exists(), self._waiting()
        state = self._project.jobs.order_by("pk").values_list("pk").last(), is_busy, waiting
        if state == self._seen:
            return
        self._seen, standing = state, self._standing()
        self._top_up(standing.holes)
        try:
            self._write(format_qrels(standing.merged))
        except InputError as fault:
            warn(f"{fault}. Your grades are kept")
            return
        if not (is_busy or waiting or self._waiting()):
            self._report(standing)
        elif not self._is_settled:
            self._is_settled = standing.print_if_settled()

    def _report(self, standing: Standing) -> None:
        if (own := standing.own.rows()) != self._reported:
            self._reported = own
            standing.print_scores()

    def _has_reserve(self) -> bool:
        unseen = available(self._project.pk, self._assessor.pk).filter(shown=False)
        return unseen.count() > _IN_RESERVE

    def _waiting(self) -> int:
        with snapshot():
            in_hand = self._assessor.assignments.filter(state=State.LEASED).count()
            return available(self._project.pk, self._assessor.pk).count() + in_hand

    def _top_up(self, holes: Holes) -> None:
        topics = topic_ids(self._project)
        for batch in holes.batches(every=True):
            if self._has_reserve():
                return
            # A hole that has an item already was judged on a text that has changed since.
            pairs = holes.candidates.pairs[batch].with_columns(again=True)
            rows = items_for(self._project, pairs, PoolChoice()).select(*PAIR, "round").rows()
            asks = {Key(topics[topic], doc, number): 1 for topic, doc, number in rows}
            pools.add_to_pool(self._pool, self._rubric, asks)

    def _standing(self) -> Standing:
        given, live = self._given, items_in_force(self._project).exclude(status=ItemStatus.DROPPED)
        with snapshot():
            grades, stale = grades_now(self._project, settled_only=True), stale_pairs(self._project)
            rows, waiting = list(live.values_list("topic__key", "doc")), queued_pairs(self._project)
        asked = pl.DataFrame(rows, dict.fromkeys(PAIR, pl.String), orient="row")
        theirs = given.qrels.filter(pl.col("grade") >= 0).select(PAIR)
        given_here = grades.join(theirs, on=PAIR, how="anti")
        counted = given_here.filter(pl.col("topic").is_in(given.topics))
        own = counted.join(pl.concat([stale, waiting]), on=PAIR, how="anti").sort(PAIR)
        left_out = {
            "their topics count only with --new-topics": given_here.height - counted.height,
            "their document's text has changed": counted.join(stale, on=PAIR, how="semi").height,
        }
        merged = pl.concat([given.qrels.join(own, on=PAIR, how="anti"), own])
        candidates = candidates_of(given.tops, depth=given.depth, known=merged)
        free = given.readable.join(asked.join(stale, on=PAIR, how="anti"), on=PAIR, how="anti")
        holes = holes_of(candidates.closing(~candidates.among(free)), self._goal)
        return Standing(given, own, left_out, merged, holes)
