"""The trust report: a verdict, the figures behind it, and advice."""

from dataclasses import dataclass

from qrelsmith.trust.advice import Advice, advice_of
from qrelsmith.trust.checks import Check, checks_of, verdict_of
from qrelsmith.trust.findings import Findings, findings_of
from qrelsmith.trust.study import Study
from qrelsmith.trust.wanted import FIRST_VOTES, together, wanted_pairs


@dataclass(frozen=True)
class Report(Findings):
    verdict: str
    checks: list[Check]
    advice: list[Advice]
    advised_pairs: int
    """Those that no person has graded, each counted once."""


def report_of(study: Study, *, seed: int = 0, has_every_run: bool = True) -> Report:
    found = findings_of(study, seed=seed, has_every_run=has_every_run)
    checks, wanted = checks_of(found), wanted_pairs(study, found.topics, seed)
    return Report(
        **vars(found),
        verdict=verdict_of(found, checks),
        checks=checks,
        advice=advice_of(found, checks, {name: pairs.height for name, pairs in wanted.items()}),
        advised_pairs=together([wanted[name] for name in FIRST_VOTES]).height,
    )
