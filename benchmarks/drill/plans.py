"""Whom to kill, and when."""

import random

from benchmarks.drill.strikes import JOBS, UNTIL_GIVEN_UP, UPLOAD, Strike

WORKER, DATABASE = "changes worker", "postgresql"


def short_plan(*, scaled: bool) -> list[Strike]:
    if not scaled:
        return [Strike("web", aim) for aim in (*JOBS, UPLOAD)]
    return [
        *(Strike(WORKER, aim) for aim in ("runs", "labels", "pools")),
        *(Strike(DATABASE, aim) for aim in ("documents", "releases")),
        *(Strike("web", UPLOAD), Strike("redis")),
    ]


def full_plan(*, scaled: bool) -> list[Strike]:
    """100 kills."""
    if not scaled:
        aimed = [Strike("web", aim) for aim in (*JOBS, UPLOAD)]
        return [*aimed * 6, Strike("web", UNTIL_GIVEN_UP), *[Strike("web")] * 60]
    aimed = [Strike(victim, aim) for victim in (WORKER, DATABASE) for aim in JOBS]
    others = {"web": 14, DATABASE: 14, "redis": 20, "consensus worker": 8, "figures worker": 2}
    return [
        *aimed * 3,
        *[Strike("web", UPLOAD), Strike(DATABASE, UPLOAD), Strike("beat")] * 2,
        *(Strike("web", UPLOAD), Strike(DATABASE, UPLOAD), Strike(WORKER, UNTIL_GIVEN_UP)),
        *(Strike(victim) for victim, kills in others.items() for _ in range(kills)),
    ]


def plan(*, scaled: bool, short: bool, seed: int) -> list[Strike]:
    strikes = short_plan(scaled=scaled) if short else full_plan(scaled=scaled)
    random.Random(seed).shuffle(strikes)
    return strikes
