"""Noticing a file that was sent as topics or documents, and is something else.

Any text can be a query or a document, so their readers would take most such files.
"""

import re
from itertools import islice
from statistics import median

from projects.job_execution import RunningJob
from qrelsmith.errors import InputError
from qrelsmith.formats.sources import read_lines

TOPICS, DOCUMENTS = "topics", "documents"

_SAMPLE = 20
_LONGEST_USUAL_QUERY = 500
_ADVICE = "If it was meant for another page, undo this import."
_PAGES = {"a run": "Runs", "qrels": "Releases", TOPICS: "Topics", DOCUMENTS: "Documents"}
_EVERY_LINE = {
    "a run": re.compile(r"\S+\s+Q0\s+\S+\s+\d+\s+[-+.\deE]+\s+\S+"),
    "qrels": re.compile(r"\S+\s+Q?0\s+\S+\s+-?\d+"),
}
_ANY_LINE = {
    TOPICS: re.compile(r"<(top|topic)[\s>]", re.IGNORECASE),
    DOCUMENTS: re.compile(r"<doc[\s>]", re.IGNORECASE),
}
_TOPIC_COLUMNS = {"id", "qid", "query_id", "topic", "topic_id", "query", "description", "narrative"}
_NAMES = {
    TOPICS: re.compile(r"(?<![a-z])(topics?|quer(y|ies))(?![a-z])", re.IGNORECASE),
    DOCUMENTS: re.compile(r"(?<![a-z])(corpus|collection|docs|documents)(?![a-z])", re.IGNORECASE),
}


def check(job: RunningJob, expected: str) -> None:
    """Refuse what is surely another kind of file, and leave a note where that is only likely."""
    lines, name = _first_lines(job), job.upload.filename
    kinds = [kind for kind, line in _EVERY_LINE.items() if all(map(line.fullmatch, lines))]
    if lines and lines[0].startswith("<"):
        kinds += [kind for kind, tag in _ANY_LINE.items() if any(map(tag.match, lines))]
    is_unexplained = expected == DOCUMENTS and lines and not job.hints.columns
    if is_unexplained and (_is_header_of_topics(lines[0]) or _are_the_projects_topics(job, lines)):
        kinds.append(TOPICS)
    if lines and kinds and expected not in kinds:
        cause = f"this looks like {kinds[0]}, not {expected}"
        raise InputError(f"{cause}; upload it on the {_PAGES[kinds[0]]} page", file=name)
    other = DOCUMENTS if expected == TOPICS else TOPICS
    if _NAMES[other].search(name) and not _NAMES[expected].search(name):
        job.notes.append(_doubt(f"By its name, this file holds {other}"))


def check_queries(job: RunningJob, queries: list[str]) -> None:
    is_doubted = any(_ADVICE in note for note in job.notes)
    if not is_doubted and median(map(len, queries)) > _LONGEST_USUAL_QUERY:
        job.notes.append(_doubt("These queries are as long as documents"))


def _doubt(sign: str) -> str:
    return f"{sign}. {_ADVICE}"


def _first_lines(job: RunningJob) -> list[str]:
    with job.open_upload() as file:
        lines = read_lines(job.hinted(file), job.upload.filename, limit=None)
        try:
            return [text.strip() for _, text in islice(lines, _SAMPLE) if text.strip()]
        except InputError:
            return []  # It is no text, or its reader will say what is wrong.


def _is_header_of_topics(line: str) -> bool:
    names = {name.strip('" ').lower() for name in re.split("[\t,;]", line)}
    return "query" in names and names <= _TOPIC_COLUMNS


def _are_the_projects_topics(job: RunningJob, lines: list[str]) -> bool:
    rows = {(key, text) for key, _, text in (line.partition("\t") for line in lines)}
    topics = job.project.topics.filter(key__in=[key[:255] for key, _ in rows]).exclude(query="")
    return rows == set(topics.values_list("key", "query"))
