"""Running the library's detectors on the evidence, as one family of tests."""

from dataclasses import dataclass, field, replace
from itertools import islice
from math import ceil

from monitoring.drift.evidence import Evidence, Side, Subject
from qrelsmith.drift.calibration import FEWEST_DAYS, Bootstrap
from qrelsmith.drift.concept import compare_labelled
from qrelsmith.drift.covariate import compare_features
from qrelsmith.drift.mmd import compare_embeddings
from qrelsmith.drift.monte_carlo import MOST_DRAWS, draws_for
from qrelsmith.drift.result import Drift, DriftTest, decide

# No two days are quite alike, so tests on many more rows, or of smaller effects, would always fire.
_MOST_ROWS = {Subject.FEATURES: 1000, Subject.EMBEDDINGS: 400}
_MOST_LABELS = 2000
_LEAST_EFFECT = {Subject.EMBEDDINGS: 0.02}
_LEAST_SHARE = 0.05


@dataclass
class Comparison:
    subject: Subject
    segment: str
    reference: Side
    current: Side
    tests: list[DriftTest] = field(default_factory=list)
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, evidence: Evidence, segment: str) -> "Comparison":
        most = _MOST_ROWS.get(evidence.subject, _MOST_LABELS)
        reference = evidence.reference.within(segment, 3 * most)
        return cls(evidence.subject, segment, reference, evidence.current.within(segment, most))

    @property
    def width(self) -> int:
        """About how many tests it has."""
        return int(self.current.values.width) if self.subject == Subject.FEATURES else 1

    @property
    def drifts(self) -> bool:
        return any(test.drift for test in self.tests)


@dataclass(frozen=True)
class Testing:
    threshold: float
    alert_level: float
    calibrated: bool
    seed: int

    def run(self, comparisons: list[Comparison]) -> bool:
        """Give each its tests, which drift at the threshold. Says if any passes the alert level."""
        draws = draws_for(self.threshold, sum(each.width for each in comparisons))
        for each in comparisons:
            self._test(each, draws)
        self._correct(comparisons)
        drifting = [each for each in comparisons if each.drifts]
        if drifting and not self._passes(drifting):
            # So small a p takes many draws, which only the strongest sign is worth.
            count = sum(len(each.tests) for each in comparisons)
            strongest = max(drifting, key=lambda each: _strength(each, 1 / draws))
            self._test(strongest, min(ceil(count / self.alert_level), MOST_DRAWS))
            self._correct(comparisons)
        return self._passes(comparisons)

    def _passes(self, comparisons: list[Comparison]) -> bool:
        """A p that comes of random draws also passes if it is as low as such a p can be."""
        return any(
            test.drift and (test.p_adjusted <= self.alert_level or test.p == 1 / (MOST_DRAWS + 1))
            for each in comparisons
            for test in each.tests
        )

    def _test(self, comparison: Comparison, draws: int) -> None:
        found = self._detect(comparison, draws)
        comparison.tests, comparison.notes = list(found.tests), found.notes

    def _detect(self, comparison: Comparison, draws: int) -> Drift:
        old, new = comparison.reference.values, comparison.current.values
        alpha, seed = self.threshold, self.seed
        if comparison.subject in (Subject.JUDGMENTS, Subject.THUMBS):
            return compare_labelled(old, new, alpha=alpha, seed=seed, permutations=draws)
        days = Bootstrap(comparison.reference.rows["part"].to_numpy()) if self.calibrated else None
        if comparison.subject == Subject.FEATURES:
            return compare_features(old, new, alpha=alpha, seed=seed, draws=draws, bootstrap=days)
        return compare_embeddings(
            old, new, alpha=alpha, seed=seed, permutations=draws, bootstrap=days
        )

    def _correct(self, comparisons: list[Comparison]) -> None:
        family = [test for each in comparisons for test in each.tests]
        decided = iter(decide(family, alpha=self.threshold).tests)
        for each in comparisons:
            # With too few weeks, a bootstrap has not learnt what change is usual.
            weeks = each.reference.rows["part"].n_unique() if self.calibrated else 0
            least = 0 if weeks >= FEWEST_DAYS else _LEAST_EFFECT.get(each.subject, _LEAST_SHARE)
            each.tests = [
                replace(test, drift=test.drift and test.effect >= least)
                for test in islice(decided, len(each.tests))
            ]


def _strength(comparison: Comparison, least_p: float) -> tuple[float, float]:
    tests = (test for test in comparison.tests if test.drift)
    return max((-max(t.p, least_p), t.effect**2 * t.current_size) for t in tests)
