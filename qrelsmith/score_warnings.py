"""What a user should know about the topics behind a score."""

from collections.abc import Iterable, Iterator, Sequence

from qrelsmith.measures import Measure
from qrelsmith.scoring import RunScores
from qrelsmith.wording import count_of, some_of


def about_run(name: str, scores: RunScores, *, fate_of_missing: str) -> Iterator[str]:
    if scores.judged and not any(shares.any() for shares in scores.judged.values()):
        yield f"{name} has no judged result at the ranks scored; do its document ids match?"
    if scores.looks_reversed:
        yield f"{name} has its relevant results near the end; are its scores ranks or distances?"
    if topics := scores.missing_topics:
        yield f"{name} has no results for {listed(topics)}, {fate_of_missing}"
    if topics := scores.extra_topics:
        yield f"{name} has {listed(topics)} that the qrels lack, left out of the mean"


def about_sample(measures: Iterable[Measure]) -> Iterator[str]:
    """For scores under sampled qrels."""
    plain = [
        measure.name
        for measure in measures
        if measure.conventions["gain"] and not measure.definition.is_estimate
    ]
    if plain:
        yield (
            f"the qrels are a sample, so {', '.join(dict.fromkeys(plain))} may be far from the "
            "score under the whole pool; xinfAP and infNDCG allow for what was not drawn"
        )


def nothing_relevant(level: int, topics: Sequence[str]) -> str:
    return f"the qrels have no grade of {level} or higher for {listed(topics)}"


def listed(topics: Sequence[str]) -> str:
    return f"{count_of(len(topics), 'topic')} ({some_of(topics)})"
