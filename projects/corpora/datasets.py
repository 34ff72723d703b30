"""A corpus of ir_datasets, which keeps its own files and finds documents by id."""

import hashlib
import logging
import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from projects.corpora.source import Progress, Unavailable
from projects.database import batches
from projects.models.corpora import Corpus
from qrelsmith.errors import quoted
from qrelsmith.formats.documents import Document
from qrelsmith.formats.limits import UNSTORABLE

logger = logging.getLogger(__name__)

_TEXTS = ("text", "body", "contents", "content", "segment", "abstract")
_AT_ONCE = 200


class Dataset:
    def __init__(self, corpus: Corpus) -> None:
        self._name, self._id = corpus.name, corpus.dataset
        if find_spec("ir_datasets") is None:
            raise Unavailable(
                self._name,
                "the server lacks ir_datasets. Install qrelsmith with its extra `datasets`",
            )
        # An id of ir_datasets stands for the same documents for good.
        self.version = hashlib.sha256(self._id.encode()).hexdigest()

    def try_out(self) -> None:
        self._load()

    def has(self, docs: Collection[str]) -> None:
        """Even one lookup may begin with a download."""

    def prepare(self, progress: Progress) -> None:
        dataset = self._load()
        with self._its_errors():
            self._store = dataset.docs_store()

    def documents(self, docs: Collection[str]) -> Iterator[Document]:
        with self._its_errors():
            for batch in batches(docs, _AT_ONCE):
                yield from map(_as_document, self._store.get_many(batch).values())

    def _load(self) -> Any:
        with self._its_errors():
            library = import_module("ir_datasets")
            try:
                dataset = library.load(self._id)
            except KeyError:
                dataset = None
        if dataset is None or not dataset.has_docs():
            cause = f"ir_datasets has no dataset {quoted(self._id)} with documents"
            raise Unavailable(self._name, cause)
        return dataset

    @contextmanager
    def _its_errors(self) -> Iterator[None]:
        """Each dataset has code of its own, which may raise anything, and name any path."""
        try:
            yield
        except Exception as error:
            logger.warning("ir_datasets could not read %s: %r", self._id, error)
            raise Unavailable(
                self._name,
                f"ir_datasets raised {type(error).__name__}, and the server's log has the rest. "
                "Its files may be missing, or the ids may be of another form",
            ) from None


def _as_document(found: Any) -> Document:
    fields = {name: _plain(value) for name, value in found._asdict().items()}
    doc = fields.pop("doc_id")
    title = fields.pop("title") if isinstance(fields.get("title"), str) else ""
    if name := next((name for name in _TEXTS if isinstance(fields.get(name), str)), None):
        text = fields.pop(name)
    else:
        text = _plain(found.default_text()) if hasattr(found, "default_text") else ""
    return Document(doc, title, text, {k: v for k, v in fields.items() if v is not None})


def _plain(value: Any) -> Any:
    """As JSON that every database stores. Raw bytes, such as a web page's, are left out."""
    match value:
        case bytes() | None:
            return None
        case float():
            return value if math.isfinite(value) else None
        case int():
            return value
        case list() | tuple():
            return [_plain(each) for each in value]
        case dict():
            return {_plain(str(key)): _plain(each) for key, each in value.items()}
    return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", str(value))
