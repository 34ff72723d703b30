"""Giving topics their segments, split, fold and date from a file."""

from collections import Counter
from typing import Any

from projects import audit, footprints, splits, topic_mapping
from projects.database import update_rows
from projects.footprints import kind_of as kind_of
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import NamedTopics, Project, Topic
from projects.named_topics import adopt_topics, ids_in_use
from projects.other_ids import refuse_other_ids
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.topic_traits import Traits, parse_traits
from qrelsmith.wording import count_of, some_of

IMPORT_TRAITS = JobKind("projects.import_traits", "Import traits")
CHANGED = "traits changed"
TRAITS = ("segments", "split", "fold", "date")


def import_traits(job: RunningJob) -> None:
    with job.open_upload() as file:
        traits = parse_traits(job.hinted(file), name=job.upload.filename)
    topic_mapping.ask_about(job, traits.frame["topic"], ids_in_use(job.project))
    with job.finishing() as result, footprints.on_topics(job) as named:
        refuse_other_ids(job.project, traits.frame["topic"], file=job.upload.filename)
        strangers = _adopt(job, set(traits.frame["topic"]))
        note = f"Left out, since the project lacks them: {count_of(len(strangers), 'topic')}"
        notes = [f"{note} ({some_of(strangers)})."] if strangers else []
        stored = store(job, traits, named)
        result.update(stored, left_out=len(strangers), notes=[*notes, *traits.notes])


def store(job: RunningJob, traits: Traits, named: dict[str, set[str]]) -> dict[str, Any]:
    """Set what the file has a column for, and leave the rest. Call it in `on_topics`."""
    known = {topic.key: topic for topic in job.project.topics.all()}
    columns = [name for name in TRAITS if name in traits.columns]
    rows = [row for row in traits.frame.iter_rows(named=True) if row["topic"] in known]
    kinds = {kind_of(segment) for row in rows for segment in row["segments"] or []}
    changed: dict[str, list[Topic]] = {name: [] for name in TRAITS}
    fields = {*columns, *(footprints.SEGMENT + kind for kind in kinds)} - {"segments"}
    for row in rows:
        topic = known[row["topic"]]
        named[topic.key] |= fields
        kept = [] if job.arguments.get("replace_segments") else topic.segments
        segments = {*(row["segments"] or []), *(old for old in kept if kind_of(old) not in kinds)}
        given = {**row, "segments": sorted(segments), "split": row["split"] or ""}
        for name in columns:
            if getattr(topic, name) != given[name]:
                setattr(topic, name, given[name])
                changed[name].append(topic)
    for name, topics in changed.items():
        update_rows(topics, [name])
    _record(job, changed)
    count = len({topic.key for topics in changed.values() for topic in topics})
    return {
        "read": len(rows),
        "changed": count,
        "summary": f"Read the traits ({', '.join(columns)}) of {count_of(len(rows), 'topic')}: "
        f"{count:,} changed.",
    }


def segment_sizes(project: Project) -> list[tuple[str, int]]:
    listed = project.topics.values_list("segments", flat=True)
    return sorted(Counter(segment for segments in listed for segment in segments).items())


def _adopt(job: RunningJob, named: set[str]) -> list[str]:
    """Make topics of the ids that are in the project's files, and return the others."""
    project = job.project
    used = ids_in_use(project)
    known = used or named
    if not project.topics.exclude(query="").exists():
        known = known | NamedTopics.ids_in(project, graded=False)
    if named.isdisjoint(known):
        raise InputError(
            f"none of its topics is in the project: it has ids like {quoted(min(named))}, "
            f"and the project like {quoted(min(known))}",
            file=job.upload.filename,
        )
    # A file about a few topics must not make those the project's only ones.
    adopt_topics(project, (named & known) | (set() if project.topics.exists() else used))
    return sorted(named - known)


def _record(job: RunningJob, changed: dict[str, list[Topic]]) -> None:
    project, origin = job.project, {"method": "file", "file": job.upload.filename}
    # First, so that the file's folds are not taken for dealt ones, and dealt again.
    if changed["fold"]:
        splits.record_folds(project, job.user, origin)
    if changed["split"]:
        splits.record_split(project, job.user, origin)
    if sizes := {name: len(changed[name]) for name in ("segments", "date") if changed[name]}:
        audit.record(project, job.user, CHANGED, file=job.upload.filename, **sizes)
