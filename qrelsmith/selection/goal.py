"""What a budget is spent for, and what a strategy gives back."""

from dataclasses import dataclass

import polars as pl

from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Integers
from qrelsmith.stats.pairs import Floats

LEVEL = 0.95


@dataclass(frozen=True)
class Goal:
    measure: Measure
    scale: tuple[int, ...]
    """The grades that an assessor can give, rising."""
    seed: int


@dataclass(frozen=True, eq=False)
class Chosen:
    places: Integers
    """The candidates to judge now."""
    sample: pl.DataFrame | None = None
    """Of a random draw, its whole frame: topic, doc, stratum, probability and drawn."""


@dataclass(frozen=True, eq=False)
class Estimates:
    """For each run, its score if everything were judged, with an interval at `LEVEL`."""

    value: Floats
    low: Floats
    high: Floats
