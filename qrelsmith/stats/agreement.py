"""Agreement between assessors: every statistic, with its interval, and its parts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from qrelsmith.errors import InputError
from qrelsmith.stats import agreement_parts as parts
from qrelsmith.stats.agreement_bootstrap import DRAWS, SEED, Resamples
from qrelsmith.stats.agreement_parts import Row, Sums
from qrelsmith.stats.agreement_tally import Tally
from qrelsmith.stats.alpha import METRICS, alphas
from qrelsmith.stats.kappa import Confusion, cohen_kappas, fleiss_kappa

# Enough for a scale from 0 to 100. Alpha's memory grows with the cube of this.
MAX_DISTINCT_GRADES = 128
# Each takes a millisecond or two, and a crowd has tens of thousands of pairs.
MOST_ROWS_IN_DETAIL = 200

_COEFFICIENTS = ("cohen_kappa", "weighted_kappa", "linear_kappa", "fleiss_kappa", "alpha")


class Measured:
    """A tally's figures, each worked out when it is first asked for.

    Distances go by the grades' values, so `scale` changes no statistic. It is checked, and gives
    the boundaries and the rows of the confusion matrix.
    """

    def __init__(self, tally: Tally, *, scale: Sequence[int] | None = None) -> None:
        self.tally = tally
        self.patterns = {grades: n for grades, n in tally.patterns.items() if n and len(grades) > 1}
        self._used = sorted({grade for grades in self.patterns for grade in grades})
        _check_grades(self._used, scale)
        self.grades = self._used if scale is None else sorted(scale)
        gaps = len(self.grades) - 1
        self.step = (self.grades[-1] - self.grades[0]) / gaps if gaps > 0 else 1.0

    @cached_property
    def confusions(self) -> dict[tuple[str, str], Counter[tuple[int, int]]]:
        return _confusions(self.tally)

    @cached_property
    def overall(self) -> Row:
        """A statistic that is undefined is None, with its reason in `undefined`."""
        pooled: Counter[tuple[int, int]] = Counter()
        for (a, b, first, second), items in self.tally.cells.items():
            pooled[(first, second) if a < b else (second, first)] += items
        patterns, undefined = self.patterns, _undefined(self.patterns, self._used)
        drawn = Resamples(patterns, self.grades, +pooled)
        intervals = {
            key: None if key in undefined else drawn.interval(drawn.statistic(key))
            for key in (*parts.PAIR_STATISTICS, "fleiss_kappa")
        }
        of_alpha = {metric: drawn.interval(drawn.statistic(metric)) for metric in METRICS}
        return {
            "items": drawn.items,
            "percent": _share_equal(+pooled),
            **cohen_kappas(+pooled),
            "weighting": "quadratic",
            "fleiss_kappa": None if "fleiss_kappa" in undefined else fleiss_kappa(patterns),
            "alpha": dict.fromkeys(METRICS) if "alpha" in undefined else alphas(patterns),
            "scale": self.grades,
            "undefined": undefined,
            "intervals": {**intervals, "alpha": of_alpha},
            "bootstrap": {"level": 0.95, "draws": DRAWS, "seed": SEED},
            "confusion": drawn.pairs[0].astype(int).tolist(),
            "boundaries": parts.boundaries(drawn),
        }

    @cached_property
    def pairs_by_size(self) -> list[tuple[str, str]]:
        sizes: Counter[tuple[str, str]] = Counter()
        for (a, b, _, _), items in self.tally.cells.items():
            sizes[(a, b) if a < b else (b, a)] += items
        return [pair for _, pair in sorted((-n, pair) for pair, n in sizes.items() if n)]

    @cached_property
    def topic_gaps(self) -> dict[str, Sums]:
        """How far apart each topic's labels are. The topic that most surely has gaps is first."""
        gap_of = cache(parts.mean_gap)
        sums = {
            topic: Sums.of([(gap_of(grades), n) for grades, n in sorted(patterns.items())])
            for topic, patterns in sorted(self.tally.topics.items())
        }
        return dict(sorted(sums.items(), key=lambda e: 2 * e[1].error(self.step) - e[1].mean))

    @cached_property
    def periods(self) -> list[Row]:
        return parts.periods(self.tally.hours, self.grades)

    def pair(self, pair: tuple[str, str], *, detail: bool = True) -> Row:
        confusion = self.confusions[pair]
        return {
            "assessors": list(pair),
            "items": confusion.total(),
            "percent": _share_equal(confusion),
            **cohen_kappas(confusion),
            **(parts.pair_detail(confusion, self.grades) if detail else {}),
        }

    def topic(self, topic: str, *, detail: bool = True) -> Row:
        figures = parts.group_figures(self.tally.topics[topic], self.grades, intervals=detail)
        return {"topic": topic, "mean_gap": self.topic_gaps[topic].mean, **figures}

    def assessor(self, name: str) -> Row:
        return {"assessor": name, **parts.leniency(self.tally.gaps.get(name, {}), self.step)}

    @cached_property
    def everything(self) -> Row:
        largest = set(self.pairs_by_size[:MOST_ROWS_IN_DETAIL])
        return self.overall | {
            "pairs": [self.pair(pair, detail=pair in largest) for pair in sorted(self.confusions)],
            "topics": [
                self.topic(topic, detail=place < MOST_ROWS_IN_DETAIL)
                for place, topic in enumerate(self.topic_gaps)
            ],
            "periods": self.periods,
        }


def _check_grades(used: list[int], scale: Sequence[int] | None) -> None:
    if scale is not None and (strays := set(used) - set(scale)):
        raise InputError(f"the grade {min(strays)} is not on the scale {sorted(scale)}")
    if len(used) > MAX_DISTINCT_GRADES:
        raise InputError(
            f"the labels use {len(used):,} different grades, "
            f"and agreement is measured on at most {MAX_DISTINCT_GRADES}"
        )


def _confusions(tally: Tally) -> dict[tuple[str, str], Counter[tuple[int, int]]]:
    """Each pair's grades, with the assessor whose name sorts first as the first rater."""
    counts: defaultdict[tuple[str, str], Counter[tuple[int, int]]] = defaultdict(Counter)
    for (a, b, first, second), items in tally.cells.items():
        if a < b:
            counts[a, b][first, second] += items
        else:
            counts[b, a][second, first] += items
    # A running tally keeps zeros where votes were changed.
    return {pair: kept for pair, confusion in counts.items() if (kept := +confusion)}


def _share_equal(confusion: Confusion) -> float | None:
    equal = sum(items for (first, second), items in confusion.items() if first == second)
    return equal / sum(confusion.values()) if confusion else None


def _undefined(patterns: Mapping[tuple[int, ...], int], used: list[int]) -> dict[str, str]:
    if not patterns:
        return dict.fromkeys(("percent", *_COEFFICIENTS), "No item has two or more labels.")
    if len(used) == 1:
        reason = f"Every label is grade {used[0]}, so agreement cannot be told from chance."
        return dict.fromkeys(_COEFFICIENTS, reason)
    sizes = {len(grades) for grades in patterns}
    if len(sizes) > 1:
        return {
            "fleiss_kappa": "Fleiss' kappa needs the same number of labels on every item, and "
            f"these have from {min(sizes)} to {max(sizes)}; alpha allows that."
        }
    return {}
