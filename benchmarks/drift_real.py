"""Drift between sets of real queries: the power of the batch test, and the online delay.

.venv/bin/python -m benchmarks.drift_real power|delay|languages [--data ../shared/data]

Power and delay need the extra `embeddings`. No query is drawn twice in one trial, since a point
that the reference and the stream share, or that recurs, would change what is measured.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from django.conf import settings

from benchmarks.drift_online import SHARES, THIRTY_DAYS, delay_of, summary
from benchmarks.query_sets import FILES, queries_of
from monitoring.embedding import embed
from qrelsmith.drift.injection import into_embeddings
from qrelsmith.drift.kernel import Vectors
from qrelsmith.drift.mmd import compare_embeddings
from qrelsmith.drift.online import calibrate
from qrelsmith.drift.query_features import UNKNOWN, features_of

Mix = Callable[[Vectors, float, int], Vectors]
"""From usual rows, a share and a seed to rows with drift."""

WEB = ["MS MARCO", "Million Query", "Robust"]
MIXED = [*WEB, "SciFact", "Cranfield", "Vaswani"]
NOT_ENGLISH = {"CLEF French": "fr", "TREC Arabic": "ar", "FIRE Hindi": "hi", "NTCIR Chinese": "zh"}
QUIET_STEPS, DRIFTING_STEPS = 10, 20


def scenes(asked: argparse.Namespace) -> Iterator[tuple[str, Vectors, Mix]]:
    settings.configure(EMBEDDING_MODELS=[asked.model])
    texts = {name: queries_of(name, asked.data) for name in [*MIXED, "ESCI"]}
    vectors = {name: embed(asked.model, each) for name, each in texts.items()}
    web, mixed = (np.vstack([vectors[name] for name in names]) for names in (WEB, MIXED))
    print(f"{len(web)} web queries, and {len(mixed)} mixed ones; shares of", (0, *SHARES))

    def swapping_in(name: str) -> Mix:
        def mix(usual: Vectors, share: float, seed: int) -> Vectors:
            random, rows, count = (
                np.random.default_rng(seed),
                usual.copy(),
                round(share * len(usual)),
            )
            foreign = random.choice(vectors[name], count, replace=False)
            rows[random.choice(len(rows), count, replace=False)] = foreign
            return rows

        return mix

    def injecting(usual: Vectors, share: float, seed: int) -> Vectors:
        return into_embeddings(usual, "new_topic", share=share, seed=seed)

    yield "Cranfield into web", web, swapping_in("Cranfield")
    yield "ESCI into web", web, swapping_in("ESCI")
    yield "ESCI into mixed", mixed, swapping_in("ESCI")
    yield "new_topic into mixed", mixed, injecting


def power(asked: argparse.Namespace) -> None:
    print("Found by the batch test at 0.05, with 400 against 200 queries, in 100 trials")
    for name, usual, mix in scenes(asked):
        found = np.zeros(1 + len(SHARES), int)
        for seed in range(100):
            rows = np.random.default_rng([1, seed]).permutation(usual)
            currents = (mix(rows[400:600], share, seed) for share in (0, *SHARES))
            found += [compare_embeddings(rows[:400], each, seed=seed).drift for each in currents]
        print(name, *(f"{each}%" for each in found), sep=" | ", flush=True)


def delay(asked: argparse.Namespace) -> None:
    print(f"Found within {DRIFTING_STEPS} steps, and median delay in steps, in 25 trials")
    for name, usual, mix in scenes(asked):
        step = min(len(usual) // (100 + QUIET_STEPS + DRIFTING_STEPS), 15)
        ends = np.cumsum([100, QUIET_STEPS, DRIFTING_STEPS]) * step
        delays: dict[float, list[float]] = {share: [] for share in (0, *SHARES)}
        for seed in range(25):
            rows = np.random.default_rng([1, seed]).permutation(usual)
            reference, quiet, later, _ = np.split(rows, ends)
            detector = calibrate(reference, run_time=THIRTY_DAYS, seed=seed)
            for share, found in delays.items():
                stream = np.vstack([quiet, mix(later, share, seed)])
                found.append(delay_of(detector, stream, QUIET_STEPS))
        early = f"{np.isnan(delays[0]).sum()} alarms before the drift"
        print(name, f"{step} a step", *map(summary, delays.values()), early, sep=" | ", flush=True)


def languages(asked: argparse.Namespace) -> None:
    features_of(["load the model"])
    print("Queries, their median words, and the shares right, unknown and wrong")
    count, seconds = 0, 0.0
    for name in FILES:
        queries, started = queries_of(name, asked.data), time.process_time()
        found = features_of(queries)
        count, seconds = count + len(found), seconds + time.process_time() - started
        right, unknown = (
            (found["language"] == each).mean() for each in (NOT_ENGLISH.get(name, "en"), UNKNOWN)
        )
        shares = (f"{each:z.0%}" for each in (right, unknown, 1 - right - unknown))
        print(name, len(found), found["query_length"].median(), *shares, sep=" | ")
    print(f"{count / seconds:,.0f} queries in a CPU second")


if __name__ == "__main__":
    parts = {"power": power, "delay": delay, "languages": languages}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
