"""Which of an engine's texts become the project's documents."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import IO

from pooling.submissions import terms_of
from projects.access import Member, Permission
from projects.corpora.attached import out_of_reach
from projects.database import batches
from projects.documents import content_digest, current_versions
from qrelsmith.formats.documents import Document
from qrelsmith.wording import count_of

_COLUMNS = ("id", "title", "text")
# So that no extra field, such as `body`, is taken for one of them.
HINTS = {"columns": {name: name for name in _COLUMNS}}


def may_add_texts(by: Member) -> bool:
    """Where teams compete, none of them may write what the assessors will read."""
    competes = terms_of(by.project).are_set or not by.project.teams_see_each_other
    return by.can(Permission.MANAGE) or not competes


def write_texts(
    by: Member, documents: Iterable[Document], file: IO[bytes], *, replace: bool
) -> tuple[int, list[str]]:
    """Write those to import as JSON Lines, count them, and say what became of the others."""
    counts: Counter[str] = Counter()
    may_add = may_add_texts(by)
    for batch in batches(documents):
        ids = [document.id for document in batch]
        # A registered corpus has the better claim than an engine, which may give only a snippet.
        known, lacking = current_versions(by.project, ids), out_of_reach(by.project, ids)
        for doc, title, text, fields in batch:
            if replace or (may_add and doc in lacking):
                others = {k: v for k, v in fields.items() if k.casefold() not in _COLUMNS}
                line = {"id": doc, "title": title, "text": text, **others}
                file.write(json.dumps(line, ensure_ascii=False).encode() + b"\n")
                counts["taken"] += 1
            elif doc in lacking:
                counts["withheld"] += 1
            elif doc in known and known[doc].digest != content_digest(title, text):
                counts["other"] += 1
    notes = {
        "withheld": "The project lacks the text of {}. In a shared task only an owner adds it.",
        "other": "The engine has another text for {}. The project keeps its own, unless an owner "
        "queries the endpoint with “Replace texts that differ”.",
    }
    taken = counts.pop("taken", 0)
    return taken, [notes[kind].format(count_of(n, "document")) for kind, n in counts.items()]
