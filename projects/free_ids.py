"""Which ids a topic or a wording can have. Runs and qrels tell the two apart by id alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from projects.database import batches
from projects.errors import Conflict
from projects.models import NamedTopics, Project
from projects.other_ids import wording_ids
from qrelsmith.errors import quoted
from qrelsmith.formats.limits import MAX_ID_LENGTH

_LONGEST_STEM = MAX_ID_LENGTH - 20


class Ids:
    """A project's ids as they stand.

    No constraint spans their tables, so read them in the transaction that hands one out.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self.topics = dict(project.topics.order_by("pk").values_list("key", "pk"))
        self._wordings = wording_ids(project)
        rows = project.earlier_ids.values_list("key", "topic__key", "released")
        self._earlier = {key: (topic, released) for key, topic, released in rows}
        self.graded = NamedTopics.ids_in(project, graded=True)
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))

    def __contains__(self, key: object) -> bool:
        return any(key in ids for ids in (self.topics, self._wordings, self._earlier, self.graded))

    def fault(self, key: str, topic: str = "", *, for_wording: bool = False) -> str:
        """Why that topic, a new one or a wording cannot have the id, if it cannot."""
        had_it, released = self._earlier.get(key, ("", False))
        if key in self.topics:
            return f"{quoted(key)} is the id of a topic already"
        if key in self._wordings:
            return f"{quoted(key)} is the id of a wording of topic {quoted(self._wordings[key])}"
        if had_it and had_it != topic and (released or key in self.graded):
            return f"{quoted(key)} stands for topic {quoted(had_it)} in a release"
        if for_wording and not had_it and key in self.graded:
            return f"{quoted(key)} is a topic of uploaded qrels, with grades of its own"
        return ""

    def require_free(self, key: str, topic: str = "", *, for_wording: bool = False) -> None:
        if fault := self.fault(key, topic, for_wording=for_wording):
            raise Conflict(f"{fault}. Choose another id.", field="id")

    def hand_over(self, taken: Iterable[tuple[str, str]]) -> None:
        """Given ids with their new topics: they no longer lead to others that had them before."""
        gone = [key for key, topic in taken if self._earlier.get(key, (topic,))[0] != topic]
        for batch in batches(gone):
            self._project.earlier_ids.filter(key__in=batch).delete()

    def next_for_topic(self) -> str:
        """After the newest topic's: Q009 is followed by Q010. Never one that a run uses."""
        newest = next(reversed(self.topics), "0")
        numbered = re.fullmatch(rf"(.{{0,{_LONGEST_STEM}}}?)([0-9]{{1,18}})", newest)
        stem, digits = numbered.groups() if numbered else ("", "0")
        in_runs = NamedTopics.ids_in(self._project, graded=False)
        ids = (f"{stem}{number:0{len(digits)}}" for number in count(int(digits) + 1))
        return next(key for key in ids if key not in self and key not in in_runs)

    def next_for_wording(self, topic: str) -> str:
        ids = (f"{topic[:_LONGEST_STEM]}-{number}" for number in self._numbers[topic])
        return next(key for key in ids if key not in self)

    def note_wording(self, key: str, topic: str) -> None:
        self._wordings[key] = topic
