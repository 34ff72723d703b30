"""The topics of imported labels: those that the project has, and those that the file brings."""

import polars as pl

from projects import jobs, topic_mapping, topics_by_query
from projects.database import BATCH_SIZE, update_rows
from projects.job_execution import RunningJob
from projects.models import Topic
from projects.named_topics import ids_in_use
from projects.other_ids import refuse_other_ids
from projects.topic_import import IMPORT_TOPICS
from projects.topics import topic_ids
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.labels import Labels
from qrelsmith.formats.topics import id_for_query
from qrelsmith.wording import count_of, some_of


def placed(job: RunningJob, labels: Labels) -> pl.DataFrame:
    """The labels under the project's ids. Until topics are uploaded, their own ids stand in."""
    project, filename = job.project, job.upload.filename
    by_query = {key: labels.queries[key] for key in sorted(labels.generated)}
    frame = topic_mapping.under_own_ids(job, labels.frame, by_query)
    named, known = frame["topic"].unique(maintain_order=True), topic_ids(project)
    refuse_other_ids(project, named, file=filename)
    strangers = {k: labels.queries[k] for k in named if k in labels.queries and k not in known}
    twins = topics_by_query.matches(project, strangers).items()
    alike = {key: topics[0] for key, topics in twins if topics[0] not in named}
    kept = topic_mapping.ask_about(job, set(named) - labels.generated, ids_in_use(project), alike)
    unknown = frame.filter(~pl.col("topic").is_in([*known, *strangers, *kept]))
    if unknown.height and project.topics.exclude(query="").exists():
        cause = f"the project has no topic {quoted(unknown['topic'][0])}; upload the topic first"
        raise InputError(cause, file=filename, line=unknown["line"][0])
    return frame


def add_topics(job: RunningJob, frame: pl.DataFrame, labels: Labels) -> int:
    """Return how many got their query from the file. None that is here is reworded."""
    project, named = job.project, frame["topic"].unique(maintain_order=True)
    refuse_other_ids(project, named, file=job.upload.filename)
    known = {topic.key: topic for topic in project.topics.all()}
    topics = [known.get(key) or Topic(project=project, key=key) for key in named]
    given = [topic for topic in topics if topic.key in labels.queries]
    worded = [topic for topic in given if not topic.query]
    for topic in worded:
        topic.query = labels.queries[topic.key]
        topic.description = topic.description or labels.descriptions.get(topic.key, "")
    update_rows([topic for topic in worded if topic.pk], ["query", "description"])
    Topic.objects.bulk_create((topic for topic in topics if not topic.pk), BATCH_SIZE)
    if worded:
        jobs.announce(project, IMPORT_TOPICS.name)
    if other := [
        t.key for t in given if id_for_query(t.query) != id_for_query(labels.queries[t.key])
    ]:
        job.notes.append(
            f"The file has another query than the project for {count_of(len(other), 'topic')} "
            f"({some_of(other)}). If those are other topics, undo this import."
        )
    return len(worded)
