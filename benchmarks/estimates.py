"""Do the intervals of sampled and prediction-powered estimates cover, and what does a model save?

    python -m benchmarks.estimates [--tracks NAME...] [--measure M] [--budgets N...] [--replays N]

Each replay draws a new sample, has the qrels answer it, and estimates every run's score.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import qrelsmith
from benchmarks.replays import Track, generated_track, top_only
from qrelsmith.measures import Measure, parse_measure
from qrelsmith.selection.candidates import DEPTH, candidates_of
from qrelsmith.stats.labels_saved import labels_saved
from qrelsmith.stats.sample_estimates import estimate_from_sample

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MODELS = ("gpt-4o", "deepseek-v3", "llama-3-8b")
COLUMNS = ("Track", "Labels", "Model", "Coverage", "Worst run", "Bias", "Width", "Labels saved")


def deep_learning() -> Track:
    """The truth is the score under all of NIST's qrels, also those that no run has in its top 100.

    The models labelled just what NIST judged, so below rank 10 a label's presence would tell.
    """
    folder = DATA / "trec-dl-2019-passage"
    paths = sorted((folder / "runs").iterdir())
    rankings = [qrelsmith.read_run(path).filter(pl.col("rank") <= DEPTH) for path in paths]
    candidates = candidates_of(rankings)
    labels = {}
    for model in MODELS:
        given = qrelsmith.read_qrels(DATA / "dl-llm-labels" / f"dl19-{model}.qrels.txt")
        labels[model] = top_only(candidates, candidates.grades_in(given))
    return Track(rankings, qrelsmith.read_qrels(folder / "qrels.txt"), candidates, labels)


def vaswani() -> Track:
    """The truth is the score under the candidates' grades, as no sample can see beyond them."""
    from benchmarks.lexical_runs import lexical_runs

    folder = DATA / "vaswani"
    topics = qrelsmith.read_topics(folder / "query-text.trec")
    rankings = [*lexical_runs(topics, qrelsmith.read_documents(folder / "doc-text.trec")).values()]
    candidates = candidates_of(rankings)
    grades = candidates.grades_in(qrelsmith.read_qrels(folder / "qrels")).clip(0)
    return Track(rankings, candidates.pairs.with_columns(grade=grades), candidates)


_generated = partial(generated_track, topics=50, runs=12, docs=1000, depth=50)
TRACKS = {
    "dl-2019": deep_learning,
    "vaswani": vaswani,
    "dense": partial(_generated, cuts=(1.5, 2.0, 2.5)),
    "sparse": partial(_generated, cuts=(2.8,)),
}


def rows(track: Track, measure: Measure, budget: int, replays: int) -> Iterator[list[str]]:
    truth = track.truth(measure)
    found: dict[str, list[object]] = {model: [] for model in ("none", *track.labels)}
    saved: dict[str, list[int]] = {model: [] for model in track.labels}
    for replay in track.replays(measure, budget, range(replays)):
        plain = estimate_from_sample(*replay)
        found["none"].append((plain.value, plain.low, plain.high))
        for model, labels in track.labels.items():
            powered = estimate_from_sample(*replay, labels)
            found[model].append((powered.value, powered.low, powered.high))
            saved[model].append(labels_saved(*replay, plain, powered))
    for model, estimates in found.items():
        value, low, high = np.array(estimates).swapaxes(0, 1)
        covered = ((low <= truth) & (truth <= high)).mean(axis=0)
        yield [
            f"{budget:,}",
            model,
            f"{covered.mean():.1%}",
            f"{covered.min():.1%}",
            f"{(value - truth).mean():+.3f}",
            f"{(high - low).mean():.3f}",
            f"{np.mean(saved[model]):,.0f}" if model in saved else "",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", nargs="+", choices=TRACKS, default=list(TRACKS))
    parser.add_argument("--measure", type=parse_measure, default="nDCG@10")
    parser.add_argument("--budgets", nargs="+", type=int, default=[463, 1000])
    parser.add_argument("--replays", type=int, default=200)
    args = parser.parse_args()
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    for name in args.tracks:
        track = TRACKS[name]()
        for budget in args.budgets:
            for row in rows(track, args.measure, budget, args.replays):
                print("|", " | ".join([name, *row]), "|", flush=True)


if __name__ == "__main__":
    main()
