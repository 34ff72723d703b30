"""One search of one kind, to be paged through or downloaded."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse

from judging.corrections.blindness import note_pairs_seen
from judging.release_downloads import note_taken
from projects.counting import Counted, Matches
from projects.database import batches
from projects.errors import Refusal
from projects.matches import Marker, Snippet
from projects.other_ids import other_ids
from projects.searching import search_documents
from projects.topics import search_topics, topic_ids
from projects.web.downloads import csv_download
from workflows.finding import live_rows
from workflows.finding.cover import Cover
from workflows.finding.criteria import Criteria, Kind
from workflows.finding.hits import Hit, Loader, Reader
from workflows.finding.item_filters import ItemFilters, topics_asked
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


def search(cover: Cover, asked: Criteria, *, with_texts: bool = True) -> Counted[Any]:
    """`asked` comes from `read_criteria`, which has checked that the member may have it."""
    project, kind, words = cover.member.project, asked["kind"], asked.get("q", "")
    read = Reader(cover, Marker(words), with_texts=with_texts and kind != Kind.COMMENTS)
    if kind == Kind.DOCUMENTS:
        return _Listed(search_documents(project, words), read.documents)
    if kind == Kind.TOPICS:
        topics = search_topics(project, words)
        if (fitting := topics_asked(project, asked)) is not None:
            topics = topics.filter(pk__in=[topic.pk for topic in fitting])
        return _Listed(Matches(topics), read.topics)
    if kind == Kind.GRADES:
        return _Noted(cover, ReleasedRows(cover, asked))
    filters = ItemFilters(cover, asked)
    if kind == Kind.ITEMS:
        return _Noted(cover, _Listed(Matches(live_rows.items(filters)), read.items))
    if kind == Kind.JUDGMENTS:
        return _Noted(cover, _Listed(Matches(live_rows.judgments(filters)), read.judgments))
    said = _Merged(
        (live_rows.comments(filters), read.judgments),
        (live_rows.notes(filters), read.notes),
        (live_rows.reasons(filters), read.reasons),
    )
    return _Noted(cover, said)


def download(cover: Cover, asked: Criteria) -> HttpResponse:
    results, columns = search(cover, asked, with_texts=False), COLUMNS[asked["kind"]]
    results.reach_to(MOST_DOWNLOADED)
    if len(results) > MOST_DOWNLOADED:
        limit = f"A download has up to {MOST_DOWNLOADED:,} rows, and this search finds more."
        raise Refusal(f"{limit} Narrow it, for one by topic or by date.")
    source = results.results if isinstance(results, _Noted) else results
    if isinstance(source, ReleasedRows) and source.release:
        note_taken(cover.member, source.release, "search")
        columns += ("by", "given_as") * source.release.is_filled
    rows = ([_cell(getattr(hit, name)) for name in columns] for hit in results[:])
    return csv_download(f"{cover.member.project.slug}-{asked['kind']}.csv", columns, rows)


class _Noted(Counted[Any]):
    """Results that leave a record of the pairs whose outcome they show."""

    def __init__(self, cover: Cover, results: Counted[Any]) -> None:
        super().__init__()
        self.cover, self.results = cover, results

    def first_keys(self, most: int) -> list[Any]:
        return self.results.first_keys(most)

    def load(self, keys: list[Any]) -> list[Hit]:
        hits, member = self.results.load(keys), self.cover.member
        topics, present = topic_ids(member.project), other_ids(member.project)
        shown = ((topics.get(present.get(hit.topic, hit.topic)), hit.doc) for hit in hits)
        pairs = {(topic, doc) for topic, doc in shown if topic}
        if isinstance(self.results, ReleasedRows):
            note_pairs_seen(member, pairs)
        else:
            self.cover.note_shown(pairs)
        return hits


class _Listed(Counted[int]):
    """The rows of one table, in their own order."""

    def __init__(self, matches: Matches, load: Loader) -> None:
        super().__init__()
        self._matches, self._load = matches, load

    def first_keys(self, most: int) -> list[int]:
        return self._matches.first_keys(most)

    def load(self, keys: list[int]) -> list[Hit]:
        hits = _loaded(self._load, keys)
        return [hits[pk] for pk in keys if pk in hits]


class _Merged(Counted[tuple[int, int]]):
    """Of several tables by `when`, newest first. A key is the source's number, and the row's."""

    def __init__(self, *sources: tuple[QuerySet[Any], Loader]) -> None:
        super().__init__()
        self._sources = sources

    def first_keys(self, most: int) -> list[tuple[int, int]]:
        dated = [
            (when is not None, when, number, pk)
            for number, (rows, _) in enumerate(self._sources)
            for when, pk in rows.values_list("when", "pk")[:most]
        ]
        return [(number, pk) for _, _, number, pk in sorted(dated, reverse=True)[:most]]

    def load(self, keys: list[tuple[int, int]]) -> list[Hit]:
        hits = [
            _loaded(load, [pk for source, pk in keys if source == number])
            for number, (_, load) in enumerate(self._sources)
        ]
        return [hits[number][pk] for number, pk in keys if pk in hits[number]]


def _loaded(load: Loader, keys: list[int]) -> dict[int, Hit]:
    return {pk: hit for batch in batches(keys) for pk, hit in load(batch).items()}


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Snippet):
        return value.text
    return value.isoformat(timespec="seconds") if hasattr(value, "isoformat") else value
