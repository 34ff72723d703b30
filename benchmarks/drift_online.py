"""The online detector on simulated streams: its run time with no drift, and its delay with some.

.venv/bin/python -m benchmarks.drift_online run-time [--setting 200] [--alarms 400] [--rows 1000]
.venv/bin/python -m benchmarks.drift_online delay
.venv/bin/python -m benchmarks.drift_online speed
"""

import argparse
import time
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import polars as pl

from qrelsmith.drift import injection
from qrelsmith.drift.online import Detector, Progress, Rows, calibrate
from qrelsmith.drift.online_thresholds import STEPS_IN_WINDOW

Source = Callable[[np.random.Generator, int], Rows]
THIRTY_DAYS = 30 * 24 * 12
SHARES = (0.05, 0.1, 0.2, 0.5)

_TOPICS = np.random.default_rng(0).normal(size=(30, 32))
_POPULAR = np.random.default_rng(1).normal(size=(5000, 32))


def topics(random: np.random.Generator, count: int) -> Rows:
    """Vectors around 30 centres."""
    return _TOPICS[random.integers(30, size=count)] + random.normal(size=(count, 32))


def repeats(random: np.random.Generator, count: int) -> Rows:
    """Vectors that recur by Zipf's law, as queries do."""
    weights = 1 / np.arange(1, len(_POPULAR) + 1)
    return random.choice(_POPULAR, count, p=weights / weights.sum())


def features(random: np.random.Generator, count: int) -> Rows:
    languages = random.choice(["en", "unknown", "es", "de"], count, p=[0.75, 0.2, 0.04, 0.01])
    lengths, entities = 1 + random.poisson(2.5, count), random.poisson(0.3, count)
    return pl.DataFrame({"query_length": lengths, "entity_count": entities, "language": languages})


SOURCES = {"topics": topics, "repeats": repeats, "features": features}


def until_alarm(detector: Detector, rows: Rows) -> Progress:
    progress = detector.start()
    for start in range(0, len(rows), 5 * detector.step):
        progress = detector.advance(progress, rows[start : start + 5 * detector.step])
        if progress.alarms:
            break
    return progress


def false_alarms(source: Source, setting: int, rows: int, steps: int, seed: int) -> int:
    """In so many steps after a new reference. Steps during which an alarm lasts do not count."""
    random = np.random.default_rng(seed)
    detector = calibrate(source(random, rows), run_time=setting, seed=seed)
    progress = detector.start()
    while steps:
        # So few that no alarm both begins and ends in them.
        batch = progress.quiet_steps_needed or min(steps, STEPS_IN_WINDOW)
        before, progress = (
            progress,
            detector.advance(progress, source(random, batch * detector.step)),
        )
        if not before.drifting:
            steps -= (progress.alarms[-1] if progress.drifting else progress.steps) - before.steps
    return len(progress.alarms)


def delay_of(detector: Detector, rows: Rows, quiet_steps: int) -> float:
    """In steps from the first with drift. Infinite if it is missed, and NaN after a false alarm."""
    alarms = until_alarm(detector, rows).alarms
    if not alarms:
        return np.inf
    return alarms[0] - quiet_steps if alarms[0] > quiet_steps else np.nan


def summary(delays: Iterable[float]) -> str:
    counted = np.array([each for each in delays if not np.isnan(each)])
    median = np.quantile(counted, 0.5, method="higher")
    return f"{np.isfinite(counted).mean():.0%}" + (f", {median:.0f}" if median < np.inf else "")


def run_time(asked: argparse.Namespace) -> None:
    steps = asked.setting * asked.alarms // asked.references
    for name in asked.sources:
        each = partial(false_alarms, SOURCES[name], asked.setting, asked.rows, steps)
        alarms = np.array([each(seed) for seed in range(asked.references)])
        mean, margin = alarms.mean(), 1.96 * alarms.std(ddof=1) / len(alarms) ** 0.5
        interval = f"{steps / (mean + margin):,.0f} to {steps / (mean - margin):,.0f}"
        measured = f"{steps / mean:,.0f} ({interval}) steps for each of {alarms.sum()} alarms"
        spread = "alarms of one reference, by deciles 1, 5 and 9:"
        print(f"{name}: set to {asked.setting:,}, measured {measured};", spread, end=" ")
        print(*np.quantile(alarms, [0.1, 0.5, 0.9]).round(), flush=True)


def delay(asked: argparse.Namespace) -> None:
    print("Found within 48 steps, and median delay in steps, at shares of", SHARES)
    embeddings = {k: partial(injection.into_embeddings, kind=k) for k in injection.EMBEDDING_KINDS}
    columns = {k: partial(injection.into_features, feature=k) for k in ("query_length", "language")}
    for source, injections in ((topics, embeddings), (features, columns)):
        random = np.random.default_rng(0)
        detectors = [calibrate(source(random, 2000), run_time=THIRTY_DAYS) for _ in range(10)]
        join = np.vstack if source is topics else pl.concat
        for name, inject in injections.items():
            cells = []
            for share in SHARES:
                delays = []
                for seed, detector in enumerate(detectors * 5):
                    moved = inject(source(random, 48 * detector.step), share=share, seed=seed)
                    rows = join([source(random, 10 * detector.step), moved])
                    delays.append(delay_of(detector, rows, 10))
                cells.append(summary(delays))
            print(name, *cells, sep=" | ", flush=True)


def speed(asked: argparse.Namespace) -> None:
    rows = np.random.default_rng(0).normal(size=(4000, 384))
    started = time.process_time()
    detector = calibrate(rows[:2000], run_time=THIRTY_DAYS)
    calibrated = time.process_time()
    fixed, moving = detector.to_bytes(), detector.start().to_bytes()
    for step in np.split(rows[2000:], 100):
        moving = Detector.from_bytes(fixed).advance(Progress.from_bytes(moving), step).to_bytes()
    each = (time.process_time() - calibrated) * 10
    print(f"CPU time: {calibrated - started:.1f} s to calibrate, {each:.0f} ms to resume and step")
    print(f"Stored: {len(fixed) / 1e6:.1f} MB once, and {len(moving) / 1e6:.1f} MB for each step")


if __name__ == "__main__":
    parts = {"run-time": run_time, "delay": delay, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--setting", type=int, default=200, help="the expected run time, in steps")
    parser.add_argument("--alarms", type=int, default=400, help="how many to expect in all")
    parser.add_argument("--references", type=int, default=40)
    parser.add_argument("--rows", type=int, default=1000, help="in each reference")
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=[*SOURCES])
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
