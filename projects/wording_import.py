"""Importing wordings."""

from collections import Counter
from functools import cached_property

from projects import audit, topic_mapping
from projects.database import BATCH_SIZE, update_rows
from projects.free_ids import Ids
from projects.job_execution import RunningJob
from projects.jobs import JobKind
from projects.models import Topic
from projects.models.collection import Wording
from projects.models.imports import Footprint
from projects.topics import topic_ids
from projects.wordings import MOST_OF_A_TOPIC, announce_change, wordings_of
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.wordings import WordingRow, read_wordings
from qrelsmith.wording import count_of

IMPORT_WORDINGS = JobKind("projects.import_wordings", "Import wordings")
_IF_A_WORDING = ". If that is the wording's own id, give three columns headed topic, id and query"


def import_wordings(job: RunningJob) -> None:
    with job.open_upload() as file:
        rows = read_wordings(job.hinted(file), name=job.upload.filename)
    topic_mapping.ask_about(job, (row.topic for row in rows), topic_ids(job.project))
    with job.finishing() as result:
        sorting = _Sorting(job)
        # The file's own ids first, so that none that is made up can take one of them.
        for row in sorted(rows, key=lambda row: not row.id):
            sorting.take(row)
        sorting.store()
        new, changed = len(sorting.new), len(sorting.earlier)
        result.update(
            read=len(rows),
            added=new,
            changed=changed,
            summary=f"Read {count_of(len(rows), 'wording')}: {new:,} new, {changed:,} changed, "
            f"{len(rows) - new - changed:,} already here.",
        )


class _Sorting:
    """A file's rows, sorted into the new, the changed and those that are here."""

    def __init__(self, job: RunningJob) -> None:
        self._job, self._ids = job, Ids(job.project)
        self._topics = {topic.key: topic for topic in job.project.topics.only("key", "query")}
        self._known = {wording.key: wording for wording in wordings_of(job.project)}
        self._sizes = Counter(each.topic.key for each in self._known.values())
        self.new: dict[str, Wording] = {}
        self.earlier: dict[str, dict[str, str]] = {}
        self._given: list[tuple[Wording, str | None]] = []  # Each with its query before.

    @cached_property
    def _by_query(self) -> dict[tuple[int, str], Wording]:
        """As the rows with ids have left them."""
        return {(each.topic_id, each.query): each for each in (self._known | self.new).values()}

    def take(self, row: WordingRow) -> None:
        topic = self._topics.get(row.topic)
        if topic is None:
            advice = "" if row.id else _IF_A_WORDING
            raise self._error(row, f"the project has no topic {quoted(row.topic)}{advice}")
        known = self._known.get(row.id) if row.id else self._by_query.get((topic.pk, row.query))
        is_own_query = row.query == " ".join(topic.query.split())
        if known and known.topic_id == topic.pk:
            self._given.append((known, known.query))
            self._reword(known, row)
        elif not (is_own_query and row.id in ("", topic.key)):
            self._given.append((self._add(topic, row), None))

    def store(self) -> None:
        project, user = self._job.project, self._job.user
        if self.earlier:
            update_rows([self._known[key] for key in self.earlier], ["query"])
            audit.record(project, user, "wordings changed", earlier_wording=self.earlier)
        if self.new:
            self._ids.hand_over((key, each.topic.key) for key, each in self.new.items())
            Wording.objects.bulk_create(self.new.values(), BATCH_SIZE)
            file = self._job.upload.filename
            audit.record(project, user, "wordings added", file=file, wordings=len(self.new))
            announce_change(project)
        # The first mention of a wording knows what it was before.
        steps = {each.pk: {"query": [before, each.query]} for each, before in self._given[::-1]}
        Footprint.objects.create(job=self._job.row, values=steps)

    def _reword(self, known: Wording, row: WordingRow) -> None:
        if known.query == row.query:
            return
        if not self._job.arguments["reword"]:
            advice = "If this is the right file, send it with “reword”"
            raise self._error(row, f"the wording {quoted(row.id)} has another query. {advice}")
        self.earlier[row.id], known.query = {"query": known.query}, row.query

    def _add(self, topic: Topic, row: WordingRow) -> Wording:
        self._sizes[topic.key] += 1
        if self._sizes[topic.key] > MOST_OF_A_TOPIC:
            limit = f"more wordings than the limit of {MOST_OF_A_TOPIC:,}"
            raise self._error(row, f"topic {quoted(topic.key)} would have {limit}")
        key = row.id or self._ids.next_for_wording(topic.key)
        if fault := self._ids.fault(key, topic.key, for_wording=True):
            raise self._error(row, fault)
        self._ids.note_wording(key, topic.key)
        self.new[key] = Wording(project=self._job.project, topic=topic, key=key, query=row.query)
        return self.new[key]

    def _error(self, row: WordingRow, cause: str) -> InputError:
        return InputError(cause, file=self._job.upload.filename, line=row.line)
