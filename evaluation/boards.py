"""The runs that a member may see, scored on the topics that they chose."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaluation.pooled import pooled_for
from evaluation.scope import Mask, Scope
from pooling.models import Run
from pooling.runs import visible_runs
from projects.errors import Refusal
from qrelsmith.measures import Measure
from qrelsmith.measures.lists import Scores
from qrelsmith.stats.intervals import mean_intervals
from qrelsmith.wording import count_of

NO_COMMON_TOPIC = "The run has none of the release's topics."


class TopicScore(NamedTuple):
    value: float
    judged: float
    shown: str
    by_model: float | None
    is_estimate: bool


@dataclass(frozen=True, eq=False)
class Standing:
    """One run's scores on some topics."""

    run: Run
    measure: Measure
    values: Scores
    judged_shares: Scores
    lacking: int = 0
    """How many of the topics the run has no results for."""
    model_shares: Scores | None = None
    """Where the release is filled: what model labels add to the judged shares."""

    @property
    def note(self) -> str:
        topics = count_of(self.lacking, "topic")
        return f"It lacks {topics}, scored as finding nothing." if self.lacking else ""

    @cached_property
    def value(self) -> float:
        return self.measure.summarise(self.values)

    @cached_property
    def judged(self) -> float:
        return float(self.judged_shares.mean())

    @property
    def by_model(self) -> float | None:
        return None if self.model_shares is None else float(self.model_shares.mean())

    @property
    def is_estimate(self) -> bool:
        return self.measure.definition.is_estimate

    @property
    def judged_where_answered(self) -> float:
        """A topic that the run lacks has no results to judge."""
        answered = len(self.values) - self.lacking
        return float(self.judged_shares.sum()) / answered if answered else 1.0

    @property
    def merit(self) -> float:
        """Higher is better, and means that differ only by the order of adding are equal."""
        return round(self.value if self.measure.higher_is_better else -self.value, 10)

    def interval(self, alpha: float) -> tuple[float, float] | None:
        if not self.measure.is_mean or len(self.values) < 2:
            return None
        (low,), (high,) = mean_intervals(self.values[np.newaxis], alpha)
        return max(float(low), 0), min(float(high), 1 if self.measure.is_share else np.inf)

    @property
    def shown(self) -> str:
        return self.measure.format(self.value)

    def on_topic(self, column: int) -> TopicScore:
        value = float(self.values[column])
        judged, shown = float(self.judged_shares[column]), self.measure.format(value)
        by_model = None if self.model_shares is None else float(self.model_shares[column])
        return TopicScore(value, judged, shown, by_model, self.is_estimate)

    def part(self, mask: Mask) -> "Standing":
        values, judged = self.values[mask], self.judged_shares[mask]
        by_model = None if self.model_shares is None else self.model_shares[mask]
        return Standing(self.run, self.measure, values, judged, model_shares=by_model)


@dataclass(frozen=True, eq=False)
class Board:
    scope: Scope
    measure: Measure
    rows: NDArray[np.intp]
    """Where each topic of the standings is among the scope's."""
    standings: list[Standing]
    """Best first."""
    unscored: list[Run]

    @cached_property
    def topics(self) -> list[str]:
        return [self.scope.ids[row] for row in self.rows]

    @cached_property
    def by_run(self) -> dict[int, Standing]:
        return {standing.run.pk: standing for standing in self.standings}

    @cached_property
    def matrix(self) -> Scores:
        """Runs by topics."""
        values = [standing.values for standing in self.standings]
        return np.array(values).reshape(len(values), len(self.rows))

    @property
    def description(self) -> str:
        return f"{self.measure.description} {self.scope.describe(self.measure)}"

    @property
    def has_pools(self) -> bool:
        return bool(pooled_for(self.scope.release).runs)

    @cached_property
    def not_pooled(self) -> set[Run]:
        """Empty where no run was pooled, as with uploaded qrels."""
        pooled, runs = pooled_for(self.scope.release), [each.run for each in self.standings]
        return {run for run in (*runs, *self.unscored) if pooled.of(run) is False}

    def pooled(self, run: Run) -> bool | None:
        return run not in self.not_pooled if self.has_pools else None

    def standing_of(self, run: Run) -> Standing:
        if run.pk not in self.by_run:
            raise Refusal(f"{run.name} has none of the release's topics.")
        return self.by_run[run.pk]

    def worst_first(self, values: Scores) -> list[int]:
        """The columns of the topics, in order of their scores or of differences between scores."""
        merits = np.round(values if self.measure.higher_is_better else -values, 10)
        return list(map(int, np.argsort(merits, kind="stable")))

    def median_on(self, topics: Mask) -> float:
        return float(np.median([standing.part(topics).value for standing in self.standings]))

    def place_of(self, standing: Standing) -> int:
        return 1 + sum(other.merit > standing.merit for other in self.standings)


def boards_of(
    scope: Scope, measures: Sequence[Measure], runs: Sequence[Run] | None = None
) -> list[Board]:
    """One for each measure, of these runs or else of all that the member may see."""
    if runs is None:
        runs = list(visible_runs(scope.member).defer("latency"))
    runs = list(dict.fromkeys(runs))
    stored = scope.scores(runs, measures)
    boards = []
    for measure in measures:
        counted = scope.counted(measure)
        if not counted.any():
            raise Refusal(
                f"No topic has a grade of {measure.relevance_level} or higher, so leaving out "
                f"those without a relevant document leaves none for {measure.name}."
            )
        scored = {run: stored[key] for run in runs if (key := (run.pk, measure.name)) in stored}
        topics = {scope.ids[row] for row in np.flatnonzero(counted)}
        standings = [
            Standing(
                run,
                measure,
                each.values[counted],
                each.judged[counted],
                len(topics.intersection(each.missing_topics)),
                None if each.by_model is None else each.by_model[counted],
            )
            for run, each in scored.items()
            if each is not None
        ]
        standings.sort(key=lambda standing: (-standing.merit, standing.run.name))
        unscored = [run for run, each in scored.items() if each is None]
        boards.append(Board(scope, measure, np.flatnonzero(counted), standings, unscored))
    return boards
