"""Finding the project's topics in a file that spells their ids otherwise, or has only queries."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from projects import topics_by_query
from projects.job_execution import RunningJob
from projects.other_ids import other_ids
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.topic_matching import by_position, guess_mapping, some_pairs
from qrelsmith.formats.topics import id_for_query
from qrelsmith.wording import count_of, some_of


def ask_about(
    job: RunningJob,
    theirs: Iterable[str],
    ours: Iterable[str],
    alike: Mapping[str, str] | None = None,
) -> set[str]:
    """Ask about the file's ids that look like others of the project, unless that is answered.

    `alike` are pairs that have the same query. It returns the ids that were kept as they are.
    """
    theirs, ours = set(theirs).difference(other_ids(job.project)), set(ours)
    spelt_otherwise = guess_mapping(theirs, ours) | dict(alike or {})
    guess = spelt_otherwise or by_position(theirs, ours)
    if guess and "topic_ids" not in job.arguments.get("hints", {}):
        their, our = map(quoted, next(iter(guess.items())))
        doubt = (
            f"it has ids like {their}, and the project like {our}"
            if spelt_otherwise
            else "it has as many topics as the project, and one of them seems to number them by "
            "position"
        )
        raise Unclear(
            f"{doubt}. Say whether to read {some_pairs(guess)}, or to keep the file's ids",
            about="topic_ids",
            file=job.upload.filename,
            guess=guess,
        )
    return set(guess)


def manifest_entry(job: RunningJob) -> dict[str, Any]:
    """With it, anyone can get the release from the file that was sent."""
    hints = job.arguments.get("hints")
    return {"read_with": hints} if hints else {}


def under_own_ids(job: RunningJob, frame: pl.DataFrame, queries: Mapping[str, str]) -> pl.DataFrame:
    """Put grades under the topics that have their queries. `queries` is by made-up id."""
    found = topics_by_query.matches(job.project, queries)
    if doubtful := {queries[key]: topics for key, topics in found.items() if len(topics) > 1}:
        query, topics = next(iter(doubtful.items()))
        raise Unclear(
            f"it names topics by their query, and {quoted(query)} is that of several "
            f"({some_of(topics)}). Say which one is meant",
            about="topic_ids",
            file=job.upload.filename,
            guess={query: topics[0] for query, topics in doubtful.items()},
        )
    own = {key: topic for key, [topic] in found.items() if topic != key}
    if twice := [
        topic for topic, count in Counter(t for [t] in found.values()).items() if count > 1
    ]:
        cause = f"two of its queries both stand for topic {quoted(twice[0])}; keep one of them"
        raise InputError(cause, file=job.upload.filename)
    if own:
        job.notes.append(f"Found by their query: {count_of(len(own), 'topic')} of the project.")
    _note_other_case(job, [query for key, query in queries.items() if key not in found])
    return frame.with_columns(pl.col("topic").replace(own))


def _note_other_case(job: RunningJob, queries: list[str]) -> None:
    new = {id_for_query(query.casefold()): query for query in queries}
    topics = job.project.topics.values_list("key", "query").iterator() if new else ()
    if alike := [
        f"{quoted(new[folded])} from topic {key}"
        for key, query in topics
        if (folded := id_for_query(query.casefold())) in new
    ]:
        job.notes.append(
            f"Kept apart, though they differ only in letter case: {some_of(alike, 3)}. "
            "If they are the same, undo this and spell the query as the project does."
        )
