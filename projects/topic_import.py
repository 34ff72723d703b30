"""Importing topics."""

from projects import audit, examples, footprints, traits
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Topic
from projects.other_ids import refuse_other_ids
from projects.topics import ADVICE, WORDING
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.topics import parse_topics
from qrelsmith.wording import count_of, some_of

IMPORT_TOPICS = JobKind("projects.import_topics", "Import topics")


def import_topics(job: RunningJob) -> None:
    with job.open_upload() as file:
        parsed = parse_topics(job.hinted(file), name=job.upload.filename)
    rows = [row | parsed.advice[row["id"]] for row in parsed.frame.to_dicts()]
    texts = (*WORDING, *ADVICE)
    with job.finishing() as result, footprints.on_topics(job) as named:
        refuse_other_ids(job.project, (row["id"] for row in rows), file=job.upload.filename)
        known = {topic.key: topic for topic in job.project.topics.all()}
        new, changed, replaced, advised = [], [], {}, []
        for row in rows:
            topic = known.get(row["id"])
            if topic and topic.guidance.startswith(f"{row['guidance']}\n\n"):
                # Answers to questions are added at the end, and the file is older than they are.
                advised.append(topic.key)
                row["guidance"] = ""
            named[row["id"]].update(name for name in texts if row[name])
            if topic is None:
                wording = {name: row[name] for name in texts}
                new.append(Topic(project=job.project, key=row["id"], **wording))
                continue
            # A file of bare queries does not wipe the descriptions that another one gave.
            updates = [name for name in texts if row[name] and row[name] != getattr(topic, name)]
            if lost := {name: getattr(topic, name) for name in updates if getattr(topic, name)}:
                replaced[topic.key] = lost
            for name in updates:
                setattr(topic, name, row[name])
            if updates:
                changed.append(topic)
        if replaced and not job.arguments.get("reword", True):
            raise InputError(
                f"it would replace the wording of {count_of(len(replaced), 'topic')} "
                f"({some_of(list(replaced))}). If this is the right file, send it with “reword”",
                file=job.upload.filename,
            )
        Topic.objects.bulk_create(new, batch_size=1000)
        Topic.objects.bulk_update(changed, texts, batch_size=200)
        notes = []
        if examples.withdraw_warned(job.project, job.user):
            notes.append(examples.WARNED_WITHDRAWN)
        if replaced:
            audit.record(job.project, job.user, "topics reworded", earlier_wording=replaced)
            notes.append(
                f"The file replaced the wording of {count_of(len(replaced), 'topic')} "
                f"({some_of(list(replaced))}). Judgments stand; the earlier wording is on the "
                "audit trail."
            )
        if advised:
            notes.append(
                f"What was added after the file's guidance is kept, in "
                f"{count_of(len(advised), 'topic')} ({some_of(advised)}). Edit it on their pages."
            )
        if parsed.traits:
            notes += [traits.store(job, parsed.traits, named)["summary"], *parsed.traits.notes]
        if parsed.unread:
            notes.append(
                f"Not read: {some_of([quoted(column) for column in parsed.unread])}. "
                "To make segments of other columns, upload them as a traits file."
            )
        unchanged = len(rows) - len(new) - len(changed)
        result.update(
            read=len(rows),
            added=len(new),
            changed=len(changed),
            notes=notes,
            summary=f"Read {count_of(len(rows), 'topic')}: {len(new):,} new, "
            f"{len(changed):,} changed, {unchanged:,} already here.",
        )
