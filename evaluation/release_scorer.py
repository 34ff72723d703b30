"""Scoring against a release, which may hold a sample, or model labels beside people's grades."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from judging.models import Release
from judging.release_samples import sampled_qrels_of
from judging.release_wordings import has_wordings, wordings_in
from judging.releases import without_model_labels
from qrelsmith.measures import Measure
from qrelsmith.measures.judged import JUDGED
from qrelsmith.measures.lists import Scores
from qrelsmith.scoring import RunScores, Scorer
from qrelsmith.wordings import WordingsScorer


@dataclass(frozen=True, eq=False)
class TopicScores:
    """One run on one measure, for each of the release's topics."""

    values: Scores
    judged: Scores
    """Never with the model labels that fill holes."""
    missing_topics: list[str]
    by_model: Scores | None = None
    """The share of the same ranks that those labels fill, if the score has used them."""


Found = dict[tuple[str, str], TopicScores | None]
"""By the names of run and measure. None where the run has no topic of the release."""


class ReleaseScorer:
    """Its sample and its people's grades have the same topics as its qrels."""

    def __init__(self, release: Release, qrels: pl.DataFrame) -> None:
        self._release, self._qrels = release, qrels

    def score(self, files: Mapping[str, bytes], measures: Sequence[Measure]) -> Found:
        estimates = [m for m in measures if self._release.is_sampled and m.definition.is_estimate]
        found: Found = {}
        if plain := [measure for measure in measures if measure not in estimates]:
            found |= _scores(self._whole, files, plain)
            if self._release.is_filled:
                found |= self._told_apart(found, files, plain)
        if estimates:
            found |= _scores(self._sample, files, estimates)
        return found

    def _told_apart(
        self, found: Found, files: Mapping[str, bytes], measures: Sequence[Measure]
    ) -> Found:
        """Split each judged share. The measure `Judged` counts only people's grades, too."""
        shares = {measure.name: JUDGED.measure(measure.cutoff) for measure in measures}
        by_people = _scores(self._people, files, list(set(shares.values())))
        return {
            (run, name): TopicScores(
                values=own.values if name == shares[name].name else both.values,
                judged=own.judged,
                missing_topics=both.missing_topics,
                by_model=np.round(both.judged - own.judged, 12),
            )
            for (run, name), both in found.items()
            if both and (own := by_people[run, shares[name].name])
        }

    @cached_property
    def _whole(self) -> Scorer:
        return self._scorer(self._qrels)

    @cached_property
    def _sample(self) -> Scorer:
        return self._scorer(sampled_qrels_of(self._release))

    @cached_property
    def _people(self) -> Scorer:
        return self._scorer(without_model_labels(self._release))

    def _scorer(self, qrels: pl.DataFrame) -> Scorer:
        if not has_wordings(self._release):
            return Scorer(qrels)
        wordings = wordings_in(self._release, qrels["topic"].unique().to_list())
        return WordingsScorer(qrels, wordings.topics)


def _scores(scorer: Scorer, files: Mapping[str, bytes], measures: Sequence[Measure]) -> Found:
    return {
        (run, name): TopicScores(scored.values[name], scored.judged[name], scored.missing_topics)
        if isinstance(scored, RunScores)
        else None
        for run, scored in scorer.score_all_stored(files, measures).items()
        for name in (measure.name for measure in measures)
    }
