"""Showing what a search found: a page of rows, and the part of each text that matched."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet, Window
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from projects.searching import pattern_of, terms_in

_SNIPPET, _LEAD = 240, 60
_KEYS_AT_ONCE = 1000
_MOST_MATCHES_WEIGHED = 200


class Matches:
    """Ordered rows for a paginator, whose count and page would otherwise each read every text."""

    def __init__(self, rows: QuerySet[Any], *columns: str) -> None:
        self.rows, self._columns = rows, (*columns, "pk")

    def count(self) -> int:
        return int(self._head[0][-1]) if self._head else 0

    def keys(self, part: slice) -> list[tuple[Any, ...]]:
        """The named columns, and last the primary key."""
        if min(part.stop, self.count()) <= len(self._head):
            return [row[:-1] for row in self._head[part]]
        return list(self.rows.values_list(*self._columns)[part])

    def __len__(self) -> int:
        return self.count()

    def __getitem__(self, part: slice) -> list[Any]:
        keys = [key[-1] for key in self.keys(part)]
        found = self.rows.model.objects.in_bulk(keys)
        return [found[key] for key in keys if key in found]

    @cached_property
    def _head(self) -> list[tuple[Any, ...]]:
        counted = self.rows.annotate(total=Window(Count("pk")))
        return list(counted.values_list(*self._columns, "total")[:_KEYS_AT_ONCE])


class Snippet(NamedTuple):
    text: str
    marks: Sequence[tuple[int, int]] = ()
    """Where each match starts and ends, in characters of `text`."""

    @property
    def html(self) -> SafeString:
        starts = [0, *(end for _, end in self.marks)]
        pairs = zip(starts, self.marks, strict=False)
        parts = ((self.text[done:start], self.text[start:end]) for done, (start, end) in pairs)
        rest = format_html_join("", "{}", [[self.text[starts[-1] :]]])
        return format_html_join("", "{}<mark>{}</mark>", parts) + rest


class Marker:
    """Finds the words of one search in texts."""

    def __init__(self, words: str) -> None:
        terms = sorted(terms_in(words), key=len, reverse=True)
        either = "|".join(f"({pattern_of([term])})" for term in terms)
        self._pattern = re.compile(either or "(?!)")

    def whole(self, text: str) -> Snippet:
        return Snippet(text, [match.span() for match in self._pattern.finditer(text)])

    def snippet(self, text: str) -> Snippet:
        """A few lines, from where the most of the words stand together."""
        start = max(0, self._best_place(text) - _LEAD) if len(text) > _SNIPPET else 0
        if start:
            start = max(start, text.find(" ", start, start + _LEAD // 2))
        end = start + _SNIPPET
        if end < len(text) and (space := text.rfind(" ", end - _LEAD // 2, end)) > 0:
            end = space
        part = " ".join(text[start:end].split())
        return self.whole("…" * bool(start) + part + "…" * (end < len(text)))

    def _best_place(self, text: str) -> int:
        matches = zip(range(_MOST_MATCHES_WEIGHED), self._pattern.finditer(text), strict=False)
        found = [(match.start(), match.lastindex) for _, match in matches]

        def terms_near(place: int) -> int:
            return len({term for at, term in found if 0 <= at - place < _SNIPPET - 2 * _LEAD})

        return max((at for at, _ in found), key=terms_near, default=0)
