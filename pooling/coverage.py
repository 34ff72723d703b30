"""Whether a run fits the project's topics and documents."""

from dataclasses import asdict
from functools import partial
from typing import Any

import polars as pl

from projects import documents, topic_mapping
from projects.corpora.attached import corpus_of, out_of_reach
from projects.job_execution import RunningJob
from projects.models import NamedTopics, Project
from projects.named_topics import ids_in_use
from projects.other_ids import other_ids, wording_ids
from projects.topics import topic_ids
from qrelsmith import run_checks
from qrelsmith.errors import InputError, quoted

DEFAULT_DEPTH = 50


def coverage_findings(project: Project, ranking: pl.DataFrame) -> list[dict[str, Any]]:
    findings = run_checks.check_coverage(
        ranking,
        topics=expected_topics(project),
        without_text=partial(out_of_reach, project),
        depth=DEFAULT_DEPTH,
        wordings=wording_ids(project),
    )
    if not needs_text(project):
        findings = [finding for finding in findings if finding.code != "no_text"]
    return [asdict(finding) for finding in findings]


def expected_topics(project: Project) -> list[str]:
    """None yet, if it has rows for only some of its qrels' topics, as a correction makes."""
    topics = list(topic_ids(project))
    if project.topics.exclude(query="").exists():
        return topics
    return topics if ids_in_use(project).issubset(topics) else []


def needs_text(project: Project) -> bool:
    """Someone who brings only qrels and runs, in either order, has no use for documents."""
    if documents.document_count(project) or corpus_of(project):
        return True
    has_qrels = NamedTopics.ids_in(project, graded=True, standing=True)
    return not has_qrels and project.topics.exclude(query="").exists()


def require_a_common_topic(job: RunningJob, topics: set[str]) -> None:
    project, known = job.project, expected_topics(job.project)
    graded = NamedTopics.ids_in(project, graded=True, standing=True)
    if topic_mapping.ask_about(job, topics, known or graded):
        return  # The qrels may yet come with the ids that its sender has kept.
    if known and topics.isdisjoint(known) and topics.isdisjoint(other_ids(project)):
        raise InputError(
            f"none of its topics is in the project: it has ids like {quoted(min(topics))}, "
            f"and the project like {quoted(min(known))}",
            file=job.upload.filename,
        )
