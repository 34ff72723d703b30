"""Finding rows by the words in them, in the same way on every database."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any

from django.db.models import F, Lookup, Q, QuerySet

from projects.counting import Matches
from projects.documents import current_documents
from projects.errors import Refusal
from projects.models import Project, Unit
from projects.narrowing import few, listed
from qrelsmith.formats.limits import UNSTORABLE

LONGEST_SEARCH = 1000
MOST_WORDS = 32
OF_DOCUMENTS = ("text", "title", "doc")

_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')
_PLAIN_QUOTES = str.maketrans(dict.fromkeys("“”„«»", '"'))
# Spelt out, since what PostgreSQL takes for \s depends on its locale.
_GAP = "[ \t\n\r\f\v\u00a0\u2000-\u200a\u2028\u2029\u202f\u3000]+"
# Letters that lower() and upper() do not all lead to: Turkish i, final sigma, sharp s.
_SAME_LETTER = ("iI\u0130\u0131", "\u03c3\u03a3\u03c2", "ßẞ")
# ASCII but for spaces and the i, which has other forms. Fewer would be in nearly every text.
_PLAIN_RUN = re.compile("[!-HJ-hj-~]{3,}")


def terms_in(words: str) -> list[str]:
    """The words and "quoted phrases" of a search, each once."""
    if len(words) > LONGEST_SEARCH or UNSTORABLE.search(words):
        raise Refusal(f"Search for plain text of up to {LONGEST_SEARCH:,} characters.", field="q")
    found = _TERM.findall(words.translate(_PLAIN_QUOTES))
    terms = dict.fromkeys(" ".join((phrase or word).split()) for phrase, word in found)
    if sum(len(term.split()) for term in terms) > MOST_WORDS:
        raise Refusal(f"Search for up to {MOST_WORDS} words at a time.", field="q")
    return [term for term in terms if term]


def containing(words: str, *fields: str) -> Q:
    """Rows in which each word or phrase is part of one of the fields. No words: every row."""
    # Long terms are rarer, and the first that is missing ends the work on a row.
    terms = sorted(terms_in(words), key=len, reverse=True)
    return Q(*(holding(term, *fields) for term in terms))


def holding(term: str, *fields: str) -> Q:
    """Rows in which one of `terms_in` is part of one of the fields."""
    return Q(*(_Holds(F(name), term) for name in fields), _connector=Q.OR)


def pattern_of(terms: Iterable[str]) -> str:
    """A regular expression for any of the terms, which Python and PostgreSQL read alike."""
    return "|".join(
        _GAP.join("".join(map(_in_regex, word)) for word in spelling.split())
        for term in sorted(terms, key=len, reverse=True)
        for spelling in _spellings(term)
    )


def every_version(project: Project) -> QuerySet[Unit]:
    """By upload, which reads them as they are stored. By id, it would jump about the table."""
    # Also of an import that was undone: items that have been opened keep its texts.
    return Unit.objects.filter(upload__in=project.uploads.values("pk"))


def search_documents(project: Project, words: str) -> Matches:
    """The current versions that match in id, title or text. An exact id comes first."""
    units, exact = current_documents(project), Q(doc=words.strip())
    if not (matching := containing(words, *OF_DOCUMENTS)):
        return Matches(units.filter(exact) if words.strip() else units)
    keys = few(every_version(project).filter(matching))
    others = units.filter(matching if keys is None else Q(pk__in=listed(keys))).exclude(exact)
    return Matches(units.filter(exact), others)


class _Holds(Lookup):  # type: ignore[type-arg]
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, values = self.process_lhs(compiler, connection)
        test = connection.operators["regex"]
        return f"{column} {test}", [*values, pattern_of([self.rhs])]

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        """A search for plain bytes goes first, since it takes half the time of a pattern."""
        exactly, more = self.as_sql(compiler, connection)
        if not (part := _plain_part(self.rhs)):
            return exactly, more
        column, values = self.process_lhs(compiler, connection)
        sql = f'(strpos(lower({column} COLLATE "C"), %s) > 0 AND {exactly})'
        return sql, [*values, part, *more]

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        """LIKE knows only ASCII's case, so GLOB follows. REGEXP calls Python, so it is last."""
        column, values = self.process_lhs(compiler, connection)
        globs = [glob for spelling in _spellings(self.rhs) for glob in _globs(spelling)]
        sql = "(" + " OR ".join([f"{column} GLOB %s"] * len(globs)) + ")"
        params = [value for glob in globs for value in (*values, glob)]
        if part := _plain_part(self.rhs):
            # One pass over the text, where GLOB takes one for each case of the first letter.
            sql = f"({column} {connection.operators['contains']} AND {sql})"
            params = [*values, f"%{connection.ops.prep_for_like_query(part)}%", *params]
        if " " not in self.rhs:
            return sql, params
        exactly, more = self.as_sql(compiler, connection)
        return f"({sql} AND {exactly})", [*params, *more]


def _spellings(term: str) -> list[str]:
    """An accent may be stored as a character of its own, and the capital of ß is SS."""
    lower = "".join(_cases(letter)[0] for letter in unicodedata.normalize("NFC", term))
    forms = [lower, lower.replace("ß", "ss"), "ß".join(lower.rsplit("ss", 1))]
    return list(dict.fromkeys([*forms, unicodedata.normalize("NFD", lower), *_if_odd(term)]))


def _plain_part(term: str) -> str:
    """What every match has, once its ASCII letters are small. It may be empty."""
    spellings = _spellings(term)
    runs = (run for spelling in spellings for run in _PLAIN_RUN.findall(spelling))
    return max((run for run in runs if all(run in each for each in spellings)), key=len, default="")


def _if_odd(term: str) -> list[str]:
    """Text in neither normal form is still found as it was typed."""
    is_normal = any(unicodedata.is_normalized(form, term) for form in ("NFC", "NFD"))
    return [] if is_normal else [term]


@cache
def _cases(letter: str) -> str:
    """The letter in each case, small first."""
    forms = [letter.lower(), letter.upper().lower(), letter.upper(), letter.title(), letter]
    single = "".join(dict.fromkeys(form for form in forms if len(form) == 1))
    return next((same for same in _SAME_LETTER if letter in same), single)


def _in_regex(letter: str) -> str:
    return f"[{_cases(letter)}]" if _cases(letter)[1:] else re.escape(letter)


def _in_glob(letter: str) -> str:
    return f"[{_cases(letter)}]" if _cases(letter)[1:] or letter in "*?[" else letter


def _globs(spelling: str) -> list[str]:
    """Patterns for the longest word. One that begins with a plain letter is far quicker."""
    word = max(spelling.split(), key=len)
    firsts = _cases(word[0]) if _cases(word[0])[1:] else [_in_glob(word[0])]
    return [f"*{first}{''.join(map(_in_glob, word[1:]))}*" for first in firsts]
