"""Several runs scored on several measures, as the command and the library report it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qrelsmith.batch_scoring import offer_to_match, score_runs
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.topic_matching import by_position, some_pairs
from qrelsmith.inputs import given_qrels
from qrelsmith.measures import Measure, parse_measure
from qrelsmith.score_warnings import about_run, about_sample, nothing_relevant
from qrelsmith.scoring import RunScores, Scorer


class Result(NamedTuple):
    run: str
    topic: str | None
    """None for the summary of the topics."""
    measure: str
    value: float
    judged: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    topics: list[str]
    measures: dict[str, Measure]
    """By the spelling in which each was asked for."""
    runs: dict[str, RunScores]
    without_relevant: str
    has_relevant: dict[int, NDArray[np.bool_]]
    """For each relevance level in use, the topics that have a grade so high."""
    warnings: list[str] = field(default_factory=list)

    def counted(self, measure: Measure) -> NDArray[np.bool_]:
        """For each topic, whether it enters the measure's summary."""
        return self.has_relevant[measure.relevance_level] | (self.without_relevant == "zero")

    def conventions(self, measure: Measure) -> dict[str, Any]:
        return measure.conventions | {"without_relevant": self.without_relevant}

    def describe(self, measure: Measure) -> str:
        topics = int(self.counted(measure).sum())
        return measure.describe_conventions(topics=topics, without_relevant=self.without_relevant)

    def judged(self, run: str, measure: Measure) -> float:
        return float(self.runs[run].judged[measure.name][self.counted(measure)].mean())

    def results(self, *, per_topic: bool, summaries: bool) -> Iterator[Result]:
        """Run by run: the results of each topic that counts, and then the summaries."""
        columns = [
            (spelling, measure, measure.name, self.counted(measure))
            for spelling, measure in self.measures.items()
        ]
        for run, scores in self.runs.items():
            for row, topic in enumerate(self.topics if per_topic else []):
                for spelling, _, name, counted in columns:
                    if counted[row]:
                        value, judged = scores.values[name][row], scores.judged[name][row]
                        yield Result(run, topic, spelling, float(value), float(judged))
            for spelling, measure, name, counted in columns if summaries else []:
                value = measure.summarise(scores.values[name][counted])
                yield Result(run, None, spelling, value, self.judged(run, measure))


def parse_measures(spellings: object) -> dict[str, Measure]:
    """One measure or several, by spelling. Those of ir-measures print as the spelling we read."""
    if isinstance(spellings, str) or not isinstance(spellings, Iterable):
        spellings = [spellings]
    measures = {spelling: parse_measure(spelling) for spelling in map(str, spellings)}
    if not measures:
        raise InputError("no measure was given")
    return measures


def evaluate_runs(
    qrels: object,
    runs: object,
    spellings: object,
    *,
    without_relevant: str = "zero",
    match_topics: bool = False,
) -> Evaluation:
    if without_relevant not in ("zero", "omit"):
        cause = f"without_relevant must be 'zero' or 'omit', not {quoted(without_relevant)}"
        raise InputError(cause)
    measures = parse_measures(spellings)
    scorer, notes = _scorer(qrels)
    by_name = score_runs(scorer, runs, list(measures.values()), match_topics=match_topics)
    levels = sorted({measure.relevance_level for measure in measures.values()})
    has_relevant = {level: scorer.has_relevant(level) for level in levels}
    for level in levels if without_relevant == "omit" else []:
        if not has_relevant[level].any():
            cause = f"the qrels have no grade of {level} or higher, so every topic is left out"
            raise InputError(cause)
    evaluation = Evaluation(scorer.topics, measures, by_name, without_relevant, has_relevant)
    evaluation.warnings.extend(
        [*notes, *_about_qrels(evaluation, scorer), *_about_runs(evaluation)]
    )
    return evaluation


def _scorer(qrels: object) -> tuple[Scorer, list[str]]:
    given = given_qrels(qrels)
    return Scorer(given.with_strata), given.notes


def _about_qrels(evaluation: Evaluation, scorer: Scorer) -> Iterator[str]:
    if scorer.is_sample:
        yield from about_sample(evaluation.measures.values())
    for level in evaluation.has_relevant:
        if not (topics := scorer.topics_without_relevant(level)):
            continue
        fact = nothing_relevant(level, topics)
        at_zero = [
            spelling
            for spelling, measure in evaluation.measures.items()
            if measure.relevance_level == level and measure.is_zero_without_relevant
        ]
        if evaluation.without_relevant == "omit":
            yield f"{fact}, left out at that relevance level"
        elif at_zero:
            yield f"{fact}; every run scores 0 there on {', '.join(at_zero)}"


def _about_runs(evaluation: Evaluation) -> Iterator[str]:
    for name, scores in evaluation.runs.items():
        missing = set(scores.missing_topics)
        rows = [row for row, topic in enumerate(evaluation.topics) if topic in missing]
        above_zero = [
            spelling
            for spelling, measure in evaluation.measures.items()
            if scores.values[measure.name][rows].any()
        ]
        fate = f"scored as an empty list, which is not 0 on {', '.join(above_zero)}"
        yield from about_run(
            name, scores, fate_of_missing=fate if above_zero else "and scores 0 there"
        )
        answered = [topic for topic in evaluation.topics if topic not in missing]
        if scores.read_as:
            yield f"{name} has its topic ids matched to the qrels': {some_pairs(scores.read_as)}"
        elif offer := offer_to_match([*answered, *scores.extra_topics], evaluation.topics):
            yield f"{name} seems to spell some topic ids otherwise than the qrels; {offer}"
        elif counted := by_position([*answered, *scores.extra_topics], evaluation.topics):
            yield (
                f"{name} or the qrels seem to number the topics by position, which would make its "
                f"scores wrong; if so, read {some_pairs(counted)} and so on, and score it again"
            )
