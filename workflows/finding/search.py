"""One search of one kind, to be paged through or downloaded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from django.db.models import QuerySet
from django.http import HttpResponse

from judging.corrections.blindness import note_sightings
from judging.release_downloads import note_taken
from projects.database import batches
from projects.errors import Refusal
from projects.matches import Marker, Matches, Snippet
from projects.other_ids import other_ids
from projects.searching import search_documents
from projects.topics import search_topics, topic_ids
from projects.web.downloads import csv_download
from workflows.finding import live_rows
from workflows.finding.cover import Cover
from workflows.finding.criteria import Criteria, Kind
from workflows.finding.hits import Hit, Loader, Reader
from workflows.finding.released_rows import ReleasedRows

MOST_DOWNLOADED = 200_000
_OF_ITEMS = ("topic", "doc", "place", "status", "grade")
_OF_ANSWERS = (*_OF_ITEMS, "by", "given_as", "blind", "time", "comment")
COLUMNS: dict[str, tuple[str, ...]] = {
    Kind.TOPICS: ("topic", "query", "snippet"),
    Kind.DOCUMENTS: ("doc", "title", "snippet"),
    Kind.ITEMS: _OF_ITEMS,
    Kind.JUDGMENTS: _OF_ANSWERS,
    Kind.COMMENTS: _OF_ANSWERS,
    Kind.GRADES: ("topic", "doc", "grade"),
}


class Results(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, part: slice, /) -> list[Hit]: ...


def search(cover: Cover, asked: Criteria, *, with_texts: bool = True) -> Results:
    """`asked` comes from `read_criteria`, which has checked that the member may have it."""
    results = _found(cover, asked, with_texts)
    is_about_pairs = asked["kind"] not in (Kind.TOPICS, Kind.DOCUMENTS)
    return _Noted(cover, results) if is_about_pairs else results


def _found(cover: Cover, asked: Criteria, with_texts: bool) -> Results:
    project, kind, words = cover.member.project, asked["kind"], asked.get("q", "")
    read = Reader(cover, Marker(words), with_texts=with_texts and kind != Kind.COMMENTS)
    if kind == Kind.GRADES:
        return ReleasedRows(cover, asked)
    if kind == Kind.COMMENTS:
        return _Merged(
            (live_rows.comments(cover, asked), read.judgments),
            (live_rows.notes(cover, asked), read.notes),
            (live_rows.reasons(cover, asked), read.reasons),
        )
    if kind == Kind.JUDGMENTS:
        return _Merged((live_rows.judgments(cover, asked), read.judgments))
    if kind == Kind.ITEMS:
        return _Merged((live_rows.items(cover, asked), read.items))
    if kind == Kind.DOCUMENTS:
        return _Merged((search_documents(project, words), read.documents))
    topics = search_topics(project, words)
    if (fitting := live_rows.topics_asked(project, asked)) is not None:
        topics = topics.filter(pk__in=[topic.pk for topic in fitting])
    return _Merged((topics, read.topics))


def download(cover: Cover, asked: Criteria) -> HttpResponse:
    results, columns = search(cover, asked, with_texts=False), COLUMNS[asked["kind"]]
    if (found := len(results)) > MOST_DOWNLOADED:
        limit = f"A download has up to {MOST_DOWNLOADED:,} rows, and this search finds {found:,}."
        raise Refusal(f"{limit} Narrow it, for one by topic or by date.")
    source = results.results if isinstance(results, _Noted) else results
    if isinstance(source, ReleasedRows) and source.release:
        note_taken(cover.member, source.release, "search")
    rows = ([_cell(getattr(hit, name)) for name in columns] for hit in results[0:found])
    return csv_download(f"{cover.member.project.slug}-{asked['kind']}.csv", columns, rows)


@dataclass(frozen=True)
class _Noted:
    """Results that leave a record of the pairs whose outcome they show."""

    cover: Cover
    results: Results

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, part: slice) -> list[Hit]:
        hits, member, docs = self.results[part], self.cover.member, defaultdict(set)
        topics, present = topic_ids(member.project), other_ids(member.project)
        for hit in hits:
            docs[topics.get(present.get(hit.topic, hit.topic))].add(hit.doc)
        for topic in filter(None, docs):
            if isinstance(self.results, ReleasedRows):
                note_sightings(member, topic, docs[topic])
            else:
                self.cover.note_shown(topic, docs[topic])
        return hits


class _Merged:
    """The rows of one table in their own order, or of several by `when`, newest first."""

    def __init__(self, *sources: tuple[QuerySet[Any], Loader]) -> None:
        columns = ["when"] if sources[1:] else []
        self._sources = [(Matches(rows, *columns), load) for rows, load in sources]

    def __len__(self) -> int:
        return sum(len(matches) for matches, _ in self._sources)

    def __getitem__(self, part: slice) -> list[Hit]:
        return [hit for batch in batches(self._keys(part)) for hit in self._loaded(batch)]

    def _keys(self, part: slice) -> list[tuple[int, int]]:
        """The source's number, and the row's primary key."""
        if len(self._sources) == 1:
            return [(0, pk) for (pk,) in self._sources[0][0].keys(part)]
        dated = [
            (when is not None, when, number, pk)
            for number, (matches, _) in enumerate(self._sources)
            for when, pk in matches.keys(slice(0, part.stop))
        ]
        return [(number, pk) for _, _, number, pk in sorted(dated, reverse=True)[part]]

    def _loaded(self, keys: Sequence[tuple[int, int]]) -> Iterator[Hit]:
        hits = {
            number: self._sources[number][1]([pk for source, pk in keys if source == number])
            for number in {number for number, _ in keys}
        }
        return (hits[number][pk] for number, pk in keys if pk in hits[number])


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Snippet):
        return value.text
    return value.isoformat(timespec="seconds") if hasattr(value, "isoformat") else value
