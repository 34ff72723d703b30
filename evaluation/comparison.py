"""Two runs head to head."""

from dataclasses import dataclass

import numpy as np

from evaluation.boards import Board, Standing, boards_of
from evaluation.scope import Scope
from evaluation.scores import usual_for, with_usual
from evaluation.segments import Segment, segments_of
from evaluation.significance import compare_runs
from pooling.models import Run
from projects.errors import Refusal
from qrelsmith.decision.cautions import are_unevenly_judged
from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Scores
from qrelsmith.stats.comparisons import Comparison, compare_scores
from qrelsmith.stats.method import Method
from qrelsmith.stats.power import detectable_difference, require_possible, topics_needed
from qrelsmith.stats.sentences import sentence
from qrelsmith.wording import count_of

FAMILIES = {
    "baseline": "every run against the baseline",
    "all": "all pairs of runs",
    "pair": "this pair alone",
}
_UNJUDGED = "Unjudged results count as not relevant, so it may be better than it scores."
_BY_MODEL = "The rest have a model's label or none, so the difference may be the model's doing."


@dataclass(frozen=True, eq=False)
class Aside:
    """The difference on another measure or on a segment. It has an interval, but no test."""

    baseline: Standing
    run: Standing
    difference: float
    ci: tuple[float, float] | None
    segment: Segment | None = None


@dataclass(frozen=True, eq=False)
class HeadToHead:
    board: Board
    baseline: Standing
    run: Standing
    method: Method
    family: str
    result: Comparison
    other_measures: list[Aside]
    segments: list[Aside]

    @property
    def sentence(self) -> str:
        """It is made to be copied, so it cannot count on the release's note."""
        is_filled = self.run.by_model or self.baseline.by_model
        caveat = " Some of the grades are a model's labels." if is_filled else ""
        return sentence(self.result, self.board.measure, self.method) + caveat

    @property
    def method_text(self) -> str:
        size = count_of(self.result.family, "comparison")
        return f"{self.method.description} The family is {FAMILIES[self.family]}: {size}."

    @property
    def differences(self) -> Scores:
        return np.round(self.run.values - self.baseline.values, 10)

    @property
    def worst_first(self) -> list[int]:
        return self.board.worst_first(self.differences)

    @property
    def cautions(self) -> list[str]:
        pair = (self.baseline, self.run)
        cautions = [f"{each.run.name}: {each.note}" for each in pair if each.note]
        less, more = sorted(pair, key=lambda each: each.judged_where_answered)
        if are_unevenly_judged(more.judged_where_answered, less.judged_where_answered):
            fewer = f"{less.run.name} has fewer of its results judged than {more.run.name}."
            cautions.append(f"{fewer} {_BY_MODEL if less.by_model else _UNJUDGED}")
        cautions += self.board.scope.wording_cautions([each.run for each in pair])
        return [*cautions, *self.result.notes]

    @property
    def detectable(self) -> float | None:
        """The difference that this many topics would show, four times in five."""
        return detectable_difference(
            self.result.topics, self.result.spread, alpha=self.method.alpha
        )

    def topics_needed(self, wanted: float | None) -> int | None:
        """To find the wanted difference, or else the one that was measured."""
        require_possible(wanted, self.board.measure)
        difference = self.result.difference if wanted is None else wanted
        return topics_needed(difference, self.result.spread, alpha=self.method.alpha)


def head_to_head(
    scope: Scope, baseline: Run, run: Run, measure: Measure, method: Method, *, family: str
) -> HeadToHead:
    if baseline == run:
        raise Refusal("Choose two different runs.", field="run")
    if method.test == "tukey" and family == "baseline":
        family = "all"  # Tukey's test allows for every pair of the runs that it is given.
    board, *others = boards_of(scope, with_usual(measure, usual_for(scope.release)))
    pair = board.standing_of(baseline), board.standing_of(run)
    rest = [each.run for each in board.standings if each not in pair and family != "pair"]
    against = None if family == "all" else baseline
    results = compare_runs(board, [baseline, run, *rest], method, baseline=against)
    result = next(c for c in results if (c.baseline, c.run) == (baseline.name, run.name))
    measures = [_aside(b.standing_of(baseline), b.standing_of(run), method) for b in others]
    segments = [
        _aside(pair[0].part(each.mask), pair[1].part(each.mask), method, each)
        for each in segments_of(board)
    ]
    segments.sort(key=lambda aside: aside.run.merit - aside.baseline.merit)
    return HeadToHead(board, *pair, method, family, result, measures, segments)


def _aside(
    baseline: Standing, run: Standing, method: Method, segment: Segment | None = None
) -> Aside:
    ci = None
    if len(run.values) > 1:
        scores = {"baseline": baseline.values, "run": run.values}
        plain = Method(test="t", alpha=method.alpha)
        ci = compare_scores(scores, plain, baseline="baseline")[0].ci
    return Aside(baseline, run, run.value - baseline.value, ci, segment)
