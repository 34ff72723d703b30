"""How many judgments settle a comparison of two runs, against judging all of their holes?

    python -m benchmarks.holes

Pairs of TREC DL 2019's official runs start from part of NIST's qrels, and the rest answers as the
assessor. The later runs have real holes, which nobody has judged: they only show what is open.
"""

from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from qrelsmith.formats.qrels import read_qrels
from qrelsmith.formats.runs import read_run
from qrelsmith.measures import parse_measure
from qrelsmith.selection.candidates import PAIR, candidates_of
from qrelsmith.selection.depth import depth_pool
from qrelsmith.selection.goal import Goal
from qrelsmith.selection.holes import holes_of
from qrelsmith.stats.method import Method
from qrelsmith.stats.open_verdict import verdict_of
from qrelsmith.stats.stakes import batch_size

TRACK = Path(__file__).resolve().parents[2] / "shared" / "data" / "trec-dl-2019-passage"
GOAL = Goal(parse_measure("nDCG@10"), (0, 1, 2, 3), seed=0)
DEPTH = 10
PAIRS = 60


def main() -> None:
    qrels = read_qrels(TRACK / "qrels.txt").cast({"topic": pl.String})
    runs, later = tops_in("runs", qrels), tops_in("later-runs", qrels)
    teams = dict(pl.read_csv(TRACK / "teams.tsv", separator="\t").rows())
    others = [name for name in runs if teams[name] != "BASELINE"]
    every = list(combinations(others, 2))
    pairs = [every[n] for n in np.random.default_rng(0).permutation(len(every))[:PAIRS]]
    baselines = [runs[name] for name in runs if name not in others]
    starts = {
        "nothing": lambda first: [],
        "the baselines' top 10": lambda first: baselines,
        "those and the first run's": lambda first: [*baselines, first],
    }
    print(
        f"Means over {PAIRS} pairs of runs: holes; judgments that settle the lead, the test, both"
    )
    for start, pooled in starts.items():
        for by_stakes in (True, False):
            rows = []
            for names in pairs:
                two = [runs[name] for name in names]
                known = qrels.join(depth_pool(pooled(two[0]), depth=DEPTH), on=PAIR)
                rows.append(replay(two, known, qrels, by_stakes=by_stakes))
            order = "by stakes" if by_stakes else "at random"
            print(f"Judged {start}, {order}:", np.mean(rows, axis=0).round())
    found = [
        holes_of(candidates_of(two, known=qrels), GOAL) for two in combinations(later.values(), 2)
    ]
    verdicts = [verdict_of(each.lead(1, 0), Method()) for each in found]
    holes = np.mean([len(each.places) for each in found])
    print(
        f"{len(found)} pairs of later runs have {holes:.0f} holes. "
        f"Settled already: the lead of {sum(v.sign is not None for v in verdicts)}, "
        f"the test of {sum(v.significant is not None for v in verdicts)}."
    )


def tops_in(folder: str, qrels: pl.DataFrame) -> dict[str, pl.DataFrame]:
    counts = (pl.col("rank") <= DEPTH) & pl.col("topic").is_in(qrels["topic"].unique().to_list())
    paths = sorted((TRACK / folder).iterdir())
    return {path.stem: read_run(path).filter(counts) for path in paths}


def replay(
    runs: list[pl.DataFrame], known: pl.DataFrame, qrels: pl.DataFrame, *, by_stakes: bool
) -> tuple[int, int, int, int]:
    """Batches are as a pool's. What is declared settled is checked against judging every hole."""
    candidates = candidates_of(runs, known=known)
    answers, generator = candidates.grades_in(qrels).clip(0), np.random.default_rng(0)
    every = holes_of(candidates, GOAL).places
    final = verdict_of(
        holes_of(candidates.knowing(every, answers[every]), GOAL).lead(1, 0), Method()
    )
    judged, lead_at, test_at = 0, len(every), len(every)
    while max(lead_at, test_at) > judged:
        holes = holes_of(candidates, GOAL)
        verdict = verdict_of(holes.lead(1, 0), Method())
        assert verdict.sign in (None, final.sign)
        assert verdict.significant in (None, final.significant)
        lead_at = lead_at if verdict.sign is None else min(lead_at, judged)
        test_at = test_at if verdict.significant is None else min(test_at, judged)
        size = batch_size(judged)
        batch = holes.first(size) if by_stakes else generator.permutation(holes.places)[:size]
        candidates, judged = candidates.knowing(batch, answers[batch]), judged + len(batch)
    return len(every), lead_at, test_at, max(lead_at, test_at)


if __name__ == "__main__":
    main()
