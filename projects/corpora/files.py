"""A corpus that is a file or a folder on the server."""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from django.db import transaction

from projects.corpora import index
from projects.corpora.source import Progress, Unavailable
from projects.models.corpora import Corpus
from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.documents import Document, iter_documents
from qrelsmith.formats.hints import Hinted, Hints
from qrelsmith.formats.sources import source_name

MOST_FILES = 100_000
_TRIED = 100
_REPORT_EVERY = 1000
_BEIR = ("corpus.jsonl", "corpus.jsonl.gz")
_NO_DOCUMENTS = re.compile(
    r"\..*|__MACOSX|(readme|licen[cs]e|(md5|sha\d+)sums?)(\.(txt|md|rst))?", re.IGNORECASE
)


class _Broken(Unavailable):
    """The fault is in what the files hold, so it lasts until they change."""


class Files:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._root = corpus, Path(corpus.path)
        with self._faults_of_the_machine():
            self._files = self._list()
            stats = [(str(file), file.stat()) for file in self._files]
        self._sizes = [stat.st_size for _, stat in stats]
        facts = [corpus.hints, [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats]]
        self.version = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
        self._index = index.path_of(corpus, self.version)
        # Or each pool would read a huge file again, up to the same broken line.
        if corpus.fault and corpus.read_version == self.version:
            raise Unavailable(corpus.name, corpus.fault)

    def try_out(self) -> None:
        with self._faults_of_the_machine():
            list(islice(self._read(self._files[0]), _TRIED))

    def has(self, docs: Collection[str]) -> set[str] | None:
        with self._faults_of_the_machine():
            return index.ids_among(self._index, docs) if self._index.exists() else None

    def prepare(self, progress: Progress) -> None:
        with self._faults_of_the_machine():
            if self._index.exists():
                return
            try:
                count = self._make_index(progress)
            except _Broken as fault:
                self._note(None, fault.why)
                raise
        self._note(count, "")

    def documents(self, docs: Collection[str]) -> Iterator[Document]:
        with self._faults_of_the_machine():
            yield from index.documents_among(self._index, docs)

    def _make_index(self, progress: Progress) -> int:
        with index.writing(self._index) as writer:
            done, total = 0, max(1, sum(self._sizes))
            for number, (file, size) in enumerate(zip(self._files, self._sizes, strict=True)):
                for count, (document, place) in enumerate(self._read(file)):
                    writer.add(document, number)
                    if count % _REPORT_EVERY == 0:
                        progress((done + place()) / total)
                done += size
            if clash := writer.finish(may_repeat=len(self._files) > 1):
                first, second = (self._name_of(self._files[number]) for number in clash[1:])
                cause = f"document {quoted(clash[0])} is in {first} and {second}, and they differ"
                raise _Broken(self._corpus.name, cause)
            if Files(self._corpus).version != self.version:
                raise self._fault("its files changed while they were being read")
            if not (count := writer.count()):
                raise _Broken(self._corpus.name, "none of its documents has a title or a text")
        return count

    def _read(self, file: Path) -> Iterator[tuple[Document, Callable[[], int]]]:
        """Each with a way to ask how many bytes have been read."""
        with file.open("rb") as stream:
            source = Hinted(stream, Hints(**self._corpus.hints))
            try:
                for document in iter_documents(source, name=self._name_of(file)):
                    yield document, stream.tell
            except InputError as error:
                raise _Broken(self._corpus.name, str(error)) from None

    def _list(self) -> list[Path]:
        if not self._root.is_dir():
            files = [self._root]
        elif beir := [self._root / name for name in _BEIR if (self._root / name).exists()]:
            files = beir[:1]  # The queries beside it would pass for documents.
        else:
            files = sorted(islice(_files_below(self._root), MOST_FILES + 1))
        if len(files) > MOST_FILES:
            raise self._fault(f"its folder has more than the limit of {MOST_FILES:,} files")
        if not files:
            raise self._fault("its folder has no files of documents")
        for file in files:
            if not file.exists():
                raise self._fault(f"{self._name_of(file)} is missing on the server")
            if not file.is_file():
                raise self._fault(f"{self._name_of(file)} is neither a plain file nor a folder")
            if not os.access(file, os.R_OK):
                raise self._fault(f"the server may not read {self._name_of(file)}")
        return files

    def _name_of(self, file: Path) -> str:
        return source_name(file.name if file == self._root else file.relative_to(self._root), None)

    def _note(self, documents: int | None, fault: str) -> None:
        with transaction.atomic():
            Corpus.objects.filter(pk=self._corpus.pk).update(
                read_version=self.version, documents=documents, fault=fault
            )

    def _fault(self, cause: str) -> Unavailable:
        return Unavailable(self._corpus.name, cause)

    @contextmanager
    def _faults_of_the_machine(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._fault(f"the server says “{error.strerror}”") from None
        except sqlite3.Error as error:
            raise self._fault(f"its index in the data folder says “{error}”") from None


def _files_below(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if not _NO_DOCUMENTS.fullmatch(entry.name):
            yield from _files_below(entry) if entry.is_dir() else [entry]
