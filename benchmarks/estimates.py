"""Do the intervals of sampled and prediction-powered estimates cover, and what does a model save?

    python -m benchmarks.estimates [--tracks NAME...] [--measure M] [--budgets N...] [--replays N]

Each replay draws a new sample, has the qrels answer it, and estimates every run's score. `Saved`
is in human labels, and `Check` is the width that so many more of them give without the model.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import qrelsmith
from benchmarks.replays import Track, generated_track, top_only
from qrelsmith.measures import Measure, parse_measure
from qrelsmith.selection.candidates import DEPTH, candidates_of
from qrelsmith.selection.goal import Estimates
from qrelsmith.stats.labels_saved import labels_saved
from qrelsmith.stats.pairs import Floats
from qrelsmith.stats.sample_estimates import estimate_from_sample

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MODELS = ("gpt-4o", "deepseek-v3", "llama-3-8b")
COLUMNS = ("Track", "Labels", "Model", "Coverage", "Worst run", "Bias", "Width", "Saved", "Check")
CHECKS = 10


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


def lexical(name: str, topics: str, documents: str, qrels: str) -> Track:
    """The truth is the score under the candidates' grades, as no sample can see beyond them."""
    from benchmarks.lexical_runs import lexical_runs

    folder = DATA / name
    # The qrels count the topics by position.
    queries = qrelsmith.read_topics(folder / topics).drop("id").with_row_index("id", offset=1)
    texts = qrelsmith.read_documents(folder / documents)
    rankings = list(lexical_runs(queries.cast({"id": pl.String}), texts).values())
    candidates = candidates_of(rankings)
    grades = candidates.grades_in(qrelsmith.read_qrels(folder / qrels)).clip(0)
    return Track(rankings, candidates.pairs.with_columns(grade=grades), candidates)


_generated = partial(generated_track, topics=50, runs=12, docs=1000, depth=50)
TRACKS = {
    "dl-2019": deep_learning,
    "vaswani": partial(lexical, "vaswani", "query-text.trec", "doc-text.trec", "qrels"),
    "cranfield": partial(
        lexical, "cranfield", "cran.qry.xml", "cran.all.1400.xml", "cranqrel.trec.txt"
    ),
    "dense": partial(_generated, cuts=(1.5, 2.0, 2.5)),
    "sparse": partial(_generated, cuts=(2.8,)),
}


@dataclass
class Replayed:
    estimates: list[Estimates] = field(default_factory=list)
    saved: list[int] = field(default_factory=list)

    def coverage(self, truth: Floats) -> Floats:
        """For each run."""
        held = [(each.low <= truth) & (truth <= each.high) for each in self.estimates]
        return np.array(held).sum(axis=0) / np.float64(len(held))

    @property
    def width(self) -> float:
        return float(np.mean([each.high - each.low for each in self.estimates]))


def replayed(
    track: Track, measure: Measure, *, budget: int, replays: int, models: Sequence[str] = ()
) -> dict[str | None, Replayed]:
    """By model. Each meets the same samples as None, which is the sample alone."""
    found = {model: Replayed() for model in (None, *models)}
    for replay in track.replays(measure, budget, range(replays)):
        found[None].estimates.append(plain := estimate_from_sample(*replay))
        for model in models:
            powered = estimate_from_sample(*replay, track.labels[model])
            found[model].estimates.append(powered)
            found[model].saved.append(labels_saved(*replay, plain, powered))
    return found


def rows(track: Track, measure: Measure, budget: int, replays: int) -> Iterator[list[str]]:
    truth = track.truth(measure)
    found = replayed(track, measure, budget=budget, replays=replays, models=list(track.labels))
    for model, each in found.items():
        covered, saving = each.coverage(truth), ["", ""]
        bias = np.mean([estimates.value - truth for estimates in each.estimates])
        if model:
            saved = round(np.mean(each.saved))
            larger = replayed(track, measure, budget=budget + saved, replays=CHECKS)[None]
            saving = [f"{saved:,}", f"{larger.width:.3f}"]
        shares = [f"{covered.mean():.1%}", f"{covered.min():.1%}"]
        yield [
            f"{budget:,}",
            model or "none",
            *shares,
            f"{bias:+.3f}",
            f"{each.width:.3f}",
            *saving,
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
