"""Runs compared on several measures, as the command and the library report it."""

import math
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import polars as pl

from qrelsmith.decision.cautions import are_unevenly_judged
from qrelsmith.errors import InputError, quoted
from qrelsmith.evaluation import Evaluation, evaluate_runs, parse_measures
from qrelsmith.measures import Measure
from qrelsmith.stats.comparisons import Comparison, compare_scores
from qrelsmith.stats.method import Method
from qrelsmith.stats.notes import shortage_of_draws
from qrelsmith.stats.power import require_possible, topics_needed
from qrelsmith.stats.sentences import sentence

_UNEVENLY_JUDGED = "One run has far fewer of its results judged, which can tilt the comparison."
_COLUMNS = {
    **dict.fromkeys(("baseline", "run", "measure"), pl.String),
    **dict.fromkeys(("difference", "ci_low", "ci_high"), pl.Float64),
    **dict.fromkeys(("p", "p_adjusted", "effect_size"), pl.Float64),
    **dict.fromkeys(("wins", "ties", "losses", "topics"), pl.Int64),
    "significant": pl.Boolean,
    **dict.fromkeys(("baseline_mean", "run_mean", "relative", "spread"), pl.Float64),
    **dict.fromkeys(("baseline_judged", "run_judged"), pl.Float64),
    "topics_needed": pl.Int64,
    **dict.fromkeys(("basis", "sentence", "notes"), pl.String),
    "gain": pl.String,
    "relevance_level": pl.Int64,
    "judged_only": pl.Boolean,
    "without_relevant": pl.String,
}


@dataclass(frozen=True, eq=False)
class Study:
    evaluation: Evaluation
    method: Method
    all_pairs: bool
    wanted_difference: float | None
    comparisons: dict[str, list[Comparison]]
    """By the spelling of each measure. Each list is one family for the correction."""

    def records(self) -> Iterator[dict[str, Any]]:
        """One JSON-safe dict for each comparison."""
        for spelling, comparisons in self.comparisons.items():
            measure = self.evaluation.measures[spelling]
            judged = {run: self.evaluation.judged(run, measure) for run in self.evaluation.runs}
            for each in comparisons:
                yield {
                    "baseline": each.baseline,
                    "run": each.run,
                    "measure": spelling,
                    "ci": each.ci,
                    **{name: value for name, value in vars(each).items() if name in _COLUMNS},
                    "baseline_judged": judged[each.baseline],
                    "run_judged": judged[each.run],
                    "topics_needed": self.topics_needed(each),
                    "sentence": sentence(each, measure, self.method),
                    "conventions": self.evaluation.conventions(measure),
                }

    def frame(self) -> pl.DataFrame:
        """The records with one plain value in each cell, so that they can be saved as CSV."""
        rows = []
        for record in self.records():
            low, high = record["ci"] or (None, None)
            plain = {"ci_low": low, "ci_high": high, "notes": " ".join(record["notes"])}
            rows.append(record | record["conventions"] | plain)
        return pl.DataFrame(rows, schema=_COLUMNS)

    @property
    def warnings(self) -> list[str]:
        """Too few draws would pass for no difference in a script that reads only p."""
        first = next(iter(self.comparisons.values()))[0]
        shortage = shortage_of_draws(first, self.method)
        return [*self.evaluation.warnings, *filter(None, [shortage])]

    def topics_needed(self, comparison: Comparison) -> int | None:
        if self.wanted_difference is None:
            return None
        return topics_needed(self.wanted_difference, comparison.spread, alpha=self.method.alpha)


def compare(
    qrels: Any,
    runs: Any,
    measures: str | Iterable[str],
    *,
    test: str = Method.test,
    correction: str = Method.correction,
    all_pairs: bool = False,
    alpha: float = Method.alpha,
    seed: int = Method.seed,
    draws: int = Method.draws,
    without_relevant: Literal["zero", "omit"] = "zero",
    wanted_difference: float | None = None,
    match_topics: bool = False,
) -> pl.DataFrame:
    """Test each run against the first, or `all_pairs`, as a frame with a row for each comparison.

    `qrels`, `runs`, `measures` and `match_topics` are as for `evaluate`. `test` is "randomization",
    "t", "wilcoxon", "bootstrap" or "tukey". `correction` is "holm", "fdr" or "none", and applies
    within each measure. With `wanted_difference`, the column `topics_needed` says how many topics
    find such a difference four times in five.

    `difference` is the run's mean less the baseline's, and `ci_low` and `ci_high` bound it for
    that pair alone. `sentence` has the result in words, and `notes` its caveats.
    """
    study = compare_runs(
        qrels,
        runs,
        measures,
        Method(test=test, correction=correction, seed=seed, draws=draws, alpha=alpha),
        all_pairs=all_pairs,
        without_relevant=without_relevant,
        wanted_difference=wanted_difference,
        match_topics=match_topics,
    )
    for message in study.warnings:
        warnings.warn(message, stacklevel=2)
    return study.frame()


def compare_runs(
    qrels: object,
    runs: object,
    spellings: object,
    method: Method,
    *,
    all_pairs: bool,
    without_relevant: str,
    wanted_difference: float | None,
    match_topics: bool = False,
) -> Study:
    measures = parse_measures(spellings)
    _check_wanted(wanted_difference)
    for spelling, measure in measures.items():
        _check_is_mean(spelling, measure)
        require_possible(wanted_difference, measure)
    evaluation = evaluate_runs(
        qrels, runs, list(measures), without_relevant=without_relevant, match_topics=match_topics
    )
    if len(evaluation.runs) < 2:
        raise InputError("a comparison needs at least two runs: the baseline, and then the others")
    comparisons = {}
    for spelling, measure in evaluation.measures.items():
        counted = evaluation.counted(measure)
        comparisons[spelling] = compare_scores(
            {run: scores.values[measure.name][counted] for run, scores in evaluation.runs.items()},
            method,
            baseline=None if all_pairs else next(iter(evaluation.runs)),
            higher_is_better=measure.higher_is_better,
        )
        judged = dict(_judged_where_answered(evaluation, measure))
        for each in comparisons[spelling]:
            shares = [judged[run] for run in (each.baseline, each.run) if run in judged]
            if shares and are_unevenly_judged(min(shares), max(shares)):
                each.notes.append(_UNEVENLY_JUDGED)
    return Study(evaluation, method, all_pairs, wanted_difference, comparisons)


def _judged_where_answered(evaluation: Evaluation, measure: Measure) -> Iterator[tuple[str, float]]:
    """A topic that a run lacks has no results to judge."""
    counted = evaluation.counted(measure)
    for run, scores in evaluation.runs.items():
        missing = set(scores.missing_topics)
        rows = counted & [topic not in missing for topic in evaluation.topics]
        if rows.any():
            yield run, float(scores.judged[measure.name][rows].mean())


def _check_is_mean(spelling: str, measure: Measure) -> None:
    if not measure.is_mean:
        raise InputError(
            f"runs cannot be compared on {spelling}: it is a {measure.definition.summary.value} "
            "over the topics, and the tests are of plain means, such as AP or P@10"
        )


def _check_wanted(difference: object) -> None:
    if difference is None:
        return
    if not isinstance(difference, Real) or not 0 < float(difference) < math.inf:
        raise InputError(
            f"the wanted difference must be a number above 0, not {quoted(difference)}"
        )
