"""How often the verdict on label drift is right, on simulated assessors and on real ones.

.venv/bin/python -m benchmarks.label_drift [--replays 400] [--real ../shared/data]
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from qrelsmith import read_qrels
from qrelsmith.stats.drift_verdict import verdict_on
from qrelsmith.stats.label_drift import Drift, Outcome, measure_drift

PEOPLE = 6
BOUNDARIES = [0.0, 0.8, 1.6]


class Scene(NamedTuple):
    pairs: int = 200
    topics: int = 50
    old_votes: int = 2
    leniency: float = 0
    """What is added to every document's merit in the second round."""
    redefined: float = 0
    """The share of documents whose merit is drawn anew, which shifts nothing."""


SCENES = {
    "No drift": Scene(),
    "No drift, one old vote": Scene(old_votes=1),
    "No drift, 1,000 pairs": Scene(pairs=1000),
    "No drift, 30 pairs": Scene(pairs=30),
    "No drift, 8 topics": Scene(topics=8),
    "A little more lenient": Scene(leniency=0.25),
    "More lenient": Scene(leniency=0.5),
    "Half get a new merit": Scene(redefined=0.5),
    "A quarter get a new merit": Scene(redefined=0.25),
}


def simulated_votes(scene: Scene, seed: int) -> pl.DataFrame:
    """Each person has a leniency, a reading of each topic and of each document, and some noise.

    In each round, a topic goes to people drawn at random, so some judge a pair twice.
    """
    random = np.random.default_rng(seed)
    topic, item = random.integers(scene.topics, size=scene.pairs), np.arange(scene.pairs)
    of_topic = random.normal(0, 0.4, scene.topics)[topic]
    merit, other = (of_topic + random.normal(0, 1, scene.pairs) for _ in range(2))
    later = np.where(random.random(scene.pairs) < scene.redefined, other, merit) + scene.leniency
    habit = random.normal(0, 0.3, PEOPLE) + random.normal(0, 0.3, (scene.topics, PEOPLE))[topic]
    habit += random.normal(0, 0.4, (scene.pairs, PEOPLE))
    votes = []
    for is_new, truth, count in ((False, merit, scene.old_votes), (True, later, 2)):
        dealt = random.random((scene.topics, PEOPLE)).argsort(axis=1)[topic]
        for by in dealt.T[:count]:
            seen = truth + habit[item, by] + random.normal(0, 0.5, scene.pairs)
            said = {"assessor": by, "level": np.digitize(seen, BOUNDARIES)}
            votes.append(pl.DataFrame({"topic": topic, "item": item, "is_new": is_new, **said}))
    return pl.concat(votes)


def measured(votes: pl.DataFrame) -> Drift:
    drift = measure_drift(votes, len(BOUNDARIES) + 1)
    assert drift is not None
    return drift


def replayed(scene: Scene, replays: int) -> list[Drift]:
    return [measured(simulated_votes(scene, seed)) for seed in range(replays)]


def reannotation(data: Path, seed: int = 0) -> pl.DataFrame:
    """NIST's grades as old votes, and those of Parry et al. as new ones.

    They took every relevant pair and few others. That alone would lower the grades, so the
    relevant ones are thinned to their share of NIST's qrels.
    """
    nist = read_qrels(data / "trec-dl-2019-passage/qrels.txt")
    nist = nist.select(
        pl.col("topic").cast(pl.String),
        item=pl.col("doc").cast(pl.String),
        level=pl.col("grade").cast(pl.Int64),
    )
    ids = dict.fromkeys(["topic", "doc"], pl.String)
    new = pl.read_csv(data / "dl19-reannotation/labels.csv", schema_overrides=ids)
    new = new.rename({"doc": "item", "grade": "level"})
    old = nist.join(new, on=["topic", "item"], how="semi").sort("topic", "item")
    zeros = old.filter(level=0)
    share = zeros.height / nist.filter(level=0).height
    relevant = old.filter(pl.col("level") > 0)
    relevant = relevant.filter(np.random.default_rng(seed).random(relevant.height) < share)
    old = pl.concat([zeros, relevant]).with_columns(assessor=pl.lit("NIST"), is_new=False)
    new = new.join(old, on=["topic", "item"], how="semi").with_columns(is_new=True)
    return pl.concat([old, new], how="diagonal")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replays", type=int, default=400)
    parser.add_argument("--real", type=Path, help="The folder with the DL 2019 collections.")
    asked = parser.parse_args()
    print("| Scene | Mean shift |", " | ".join(Outcome), "|")
    for name, scene in SCENES.items():
        drifts = replayed(scene, asked.replays)
        outcomes = Counter(each.outcome for each in drifts)
        shares = (f"{outcomes[each] / asked.replays:.1%}" for each in Outcome)
        shift = np.mean([each.shift.value for each in drifts])
        print(f"| {name} | {shift:+z.2f} |", " | ".join(shares), "|")
    if asked.real:
        drift = measured(reannotation(asked.real))
        print(drift, verdict_on(drift), sep="\n")


if __name__ == "__main__":
    main()
