"""Showing what a search found: the part of each text that matched."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from projects.searching import pattern_of, terms_in

_SNIPPET, _LEAD = 240, 60
_MOST_MATCHES_WEIGHED = 200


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
