"""What a project's history says against taking a verdict at face value."""

from collections.abc import Iterator

from evaluation.models import Decision
from evaluation.scope import ALL
from judging.models import LabelSource, Release
from pooling.models import Run
from projects import audit, splits, traits
from projects.models import Split
from qrelsmith.decision.criteria import Criteria, SegmentGuardrail
from qrelsmith.wording import count_of


def cautions_about(
    decision: Decision, criteria: Criteria, release: Release, pair: list[Run]
) -> Iterator[str]:
    if _could_be_seen(decision, release, pair):
        yield (
            "The criteria were recorded when both runs' scores could already be seen, so they may "
            "have been chosen to fit."
        )
    for what in _changed_since(decision, criteria):
        yield (
            f"The {what} changed after the criteria were recorded, so the topics may have been "
            "chosen to fit."
        )
    if looks := _other_tries(decision, release, pair):
        yield (
            f"These criteria were applied to {count_of(looks, 'other choice')} of runs and release "
            "before. Each try adds a chance that one passes by luck; the interval does not allow "
            "for that."
        )
    if release.note:
        yield release.note
    if release.is_sampled and any(each.definition.is_estimate for each in criteria.measures):
        yield (
            "The estimates come from the release's sampled-qrels.txt. To repeat them, give "
            "`qrelsmith gate` that file in place of the plain qrels."
        )
    if release.sources != [LabelSource.PEOPLE]:
        yield f"The source of the release's labels is: {', '.join(release.sources)}."


def _could_be_seen(decision: Decision, release: Release, pair: list[Run]) -> bool:
    scored = max(release.created, *(run.created for run in pair))
    if scored >= decision.created:
        return False
    if not (decision.under_seal and decision.split == Split.TEST):
        return True
    # A seal hides only the scores that came after it.
    since = audit.trail(decision.project).filter(created__range=(scored, decision.created))
    return since.filter(action=splits.SEALED).exists()


def _changed_since(decision: Decision, criteria: Criteria) -> Iterator[str]:
    since = audit.trail(decision.project).filter(created__gt=decision.created)
    if decision.split in Split.values:
        if since.filter(action=splits.SPLIT_CHANGED).exists():
            yield "split"
    elif decision.split != ALL and since.filter(action=splits.FOLDS_CHANGED).exists():
        yield "folds"
    on_segments = any(isinstance(each, SegmentGuardrail) for each in criteria.guardrails)
    if on_segments and since.filter(action=traits.CHANGED, detail__has_key="segments").exists():
        yield "segments"


def _other_tries(decision: Decision, release: Release, pair: list[Run]) -> int:
    """By the runs' keys, since a new run may take a removed one's name."""
    earlier = decision.verdicts.values_list("release", "run_ids")
    tries = {(of_release, *run_ids[:2]) for of_release, run_ids in earlier}
    return len(tries - {(release.pk, *(run.pk for run in pair))})
