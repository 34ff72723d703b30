"""The names under which people's files and frames give each thing that we need."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

_IGNORED = re.compile(r"[\s_.-]")


@dataclass(frozen=True)
class Role:
    """A column or key, in any of its spellings."""

    name: str
    spellings: tuple[str, ...]
    """Best first. Spellings in one string are equally good, so they must not disagree."""
    required: bool = False
    omissible: bool = False
    """Whether a table's row may end before this column."""

    def find(self, names: Iterable[str]) -> list[str]:
        """Those of the names that are the best spelling present."""
        plain = {name: plain_name(name) for name in names}
        for rank in self.spellings:
            wanted = {plain_name(spelling) for spelling in rank.split()}
            if found := [name for name in plain if plain[name] in wanted]:
                return found
        return []

    def missing_from(self, names: Iterable[str], holder: str) -> str:
        """The cause to give when no name is a spelling of this role."""
        accepted = ", ".join(" ".join(self.spellings).split())
        found = ", ".join(repr(name[:30]) for name in list(names)[:12]) or "nothing"
        return f"{holder} has no {self.name} (one of {accepted}); it has {found}"


@dataclass(frozen=True)
class Layout:
    """What one kind of file holds."""

    kind: str
    roles: tuple[Role, ...]
    shapes: str
    """The accepted shapes, in the words of a refusal."""
    columns_without_header: Callable[[list[str]], tuple[str, ...] | None] | None = None
    """Names the columns, if a row leaves no doubt. Without it, a header is required."""
    one_of: tuple[str, ...] = ()
    """Roles of which a file needs at least one, the usual one first."""
    open_ended: bool = False
    """Whether one known name among others is enough to tell a header from a title."""
    is_further_column: Callable[[str], bool] | None = None
    """Knows names that are no role's, and yet show a row to be a header."""
    topic: str = ""
    """The role to which the reader of records is to apply `Hints.topic_ids`."""

    def find(self, names: Iterable[str], chosen: Mapping[str, str] = {}) -> dict[str, list[str]]:
        """The names of each role that is present. No name serves two roles."""
        free = dict.fromkeys(names)
        found = {role: [name] for role, name in chosen.items() if name in free}
        for name in chosen.values():
            free.pop(name, None)
        for role in self.roles:
            if role.name not in chosen and (own := role.find(free)):
                found[role.name] = own
                for name in own:
                    del free[name]
        return found

    def lacking(self, found: Collection[str]) -> Role | None:
        """A role that is needed, and is not among those found."""
        wanted = self.one_of[:1] if set(self.one_of).isdisjoint(found) else ()
        needed = (role for role in self.roles if role.required or role.name in wanted)
        return next((role for role in needed if role.name not in found), None)


def plain_name(name: str) -> str:
    return _IGNORED.sub("", name).lower()


TOPIC = Role("topic", ("topic_id query_id qid", "topic"), required=True)
# PyTerrier gives both: its `docid` is a position in the index, and `docno` the id.
DOC = Role("doc", ("docno", "doc_id document_id corpus_id", "doc", "pid", "document"), True)
SCORE = Role("score", ("score",), required=True)
GRADE = Role("grade", ("grade", "relevance rel label rating judgment judgement", "score"), True)
ASSESSOR = Role(
    "assessor",
    ("assessor", "assessor_id annotator annotator_id judge rater worker worker_id", "user"),
    required=True,
)
