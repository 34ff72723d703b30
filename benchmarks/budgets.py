"""Kendall's tau against the budget, for each strategy.

    python -m benchmarks.budgets [--seeds 10] [--plot docs/images/budgets.svg]

It replays as `qrelsmith simulate` does, on the real collections in ../shared.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.lexical_runs import lexical_runs
from benchmarks.tau_plot import draw_lines
from qrelsmith import read_documents, read_topics
from qrelsmith.inputs import load_qrels, load_runs
from qrelsmith.measures import parse_measure
from qrelsmith.selection.candidates import PAIR
from qrelsmith.selection.depth import depth_pool
from qrelsmith.selection.replay import Collection
from qrelsmith.selection.sensitivity import depth_of
from qrelsmith.selection.strategies import STRATEGIES

DATA = Path(__file__).parents[2] / "shared" / "data"
BUDGETS = (100, 200, 300, 463, 700, 1000, 1370)
SHARE_OF_POOL = 0.1
SETS_OF_RUNS = 8
_Case = tuple[str, pl.DataFrame, list[pl.DataFrame], str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    folder = DATA / "trec-dl-2019-passage"
    qrels = load_qrels(folder / "qrels.txt")
    runs = [run.ranking for run in load_runs(sorted((folder / "runs").iterdir()))]
    official = Collection(qrels, runs, parse_measure("nDCG@10"))
    print("DL 2019, nDCG@10", *BUDGETS, sep="\t")
    curves = {}
    for strategy in STRATEGIES:
        curves[strategy] = [_mean_tau(official, strategy, each, args.seeds) for each in BUDGETS]
        print(strategy, *(f"{tau:.3f}" for tau in curves[strategy]), sep="\t", flush=True)
    if args.plot:
        args.plot.write_text(draw_lines(BUDGETS, curves))
    print("\nA tenth of the depth-10 pool", "budget", *STRATEGIES, "held", sep="\t")
    for case in _other_cases(qrels, runs):
        _compare(case, seeds=max(args.seeds // 3, 1))


def _mean_tau(collection: Collection, strategy: str, budget: int, seeds: int) -> float:
    replays = (collection.replay(strategy, budget=budget, seed=seed) for seed in range(seeds))
    return float(np.mean([each.kendall_tau for each in replays]))


def _compare(case: _Case, seeds: int) -> None:
    name, qrels, runs, spelling = case
    measure, pool = parse_measure(spelling), depth_pool(runs, depth=10)
    collection, budget = Collection(qrels, runs, measure), round(pool.height * SHARE_OF_POOL)
    taus = [f"{_mean_tau(collection, strategy, budget, seeds):.3f}" for strategy in STRATEGIES]
    held = np.mean([_held(case, budget, seed) for seed in range(SETS_OF_RUNS)])
    print(f"{name}, {spelling}", budget, *taus, f"{held:.0%}", sep="\t", flush=True)


def _held(case: _Case, budget: int, seed: int) -> float:
    """The share of adaptive intervals that hold. Seeds only part ties, so the runs are drawn."""
    _, qrels, runs, spelling = case
    drawn = np.random.default_rng(seed).permutation(len(runs))[: len(runs) * 4 // 5]
    runs, measure = [runs[each] for each in drawn], parse_measure(spelling)
    pooled = depth_pool(runs, depth=depth_of(measure)).join(qrels, on=PAIR, how="left")
    collection = Collection(pooled.fill_null(0), runs, measure)
    found = collection.replay("adaptive", budget=budget, seed=seed).estimates
    return float(np.mean((found.low <= collection.full) & (collection.full <= found.high)))


def _other_cases(qrels: pl.DataFrame, runs: list[pl.DataFrame]) -> Iterator[_Case]:
    for spelling in ("nDCG@10", "P(rel=2)@10", "RR(rel=2)@10", "AP(rel=2)"):
        yield "DL 2019", qrels, runs, spelling
    labels = load_qrels(DATA / "dl-llm-labels" / "dl19-gpt-4o.qrels.txt")
    yield "DL 2019 with GPT-4o's labels", labels, runs, "nDCG@10"
    # Cranfield's qrels count its topics by position.
    topics = read_topics(DATA / "cranfield" / "cran.qry.xml")
    topics = topics.with_columns(id=pl.int_range(1, topics.height + 1).cast(pl.String))
    made = lexical_runs(topics, read_documents(DATA / "cranfield" / "cran.all.1400.xml"))
    qrels = load_qrels(DATA / "cranfield" / "cranqrel.trec.txt")
    yield "Cranfield", qrels, list(made.values()), "nDCG@10"
    topics = read_topics(DATA / "vaswani" / "query-text.trec")
    made = lexical_runs(topics, read_documents(DATA / "vaswani" / "doc-text.trec"))
    yield "Vaswani", load_qrels(DATA / "vaswani" / "qrels"), list(made.values()), "nDCG@10"


if __name__ == "__main__":
    main()
