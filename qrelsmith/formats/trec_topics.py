"""Topics in markup. Classic ones are not XML: `&` is bare, and any closing tag may be missing."""

import html
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from qrelsmith.errors import InputError
from qrelsmith.formats.sgml import attributes_in, unescaped

_CLASSIC_ROLES = {
    "num": "id",
    "title": "query",
    "query": "query",
    "desc": "description",
    "narr": "narrative",
}
_CLASSIC_OTHERS = {"top", "topics", "head", "dom", "smry", "con", "fac", "def", "querytime"}
# What holds one topic: in classic TREC, in TREC's XML and at NTCIR.
_HOLDERS = ("top", "topic", "query")
# CLEF puts the language first: <EN-title>.
_TAG = re.compile(
    r"<(/?)(?:[a-z]{2}-)?([a-z][\w-]*+)(\s+[\w:-]++\s*=[^<>]*+)?\s*/?>", re.IGNORECASE
)
# Without its colon, a word is only a label where it cannot be the start of the text.
_LABELS = {
    "id": re.compile(r"\s*number(\s*:|\s)", re.IGNORECASE),
    "query": re.compile(r"\s*topic\s*:", re.IGNORECASE),
    "description": re.compile(r"\s*description *(:|\n)", re.IGNORECASE),
    "narrative": re.compile(r"\s*narrative *(:|\n)", re.IGNORECASE),
}
_MARKUP = re.compile(r"<!--.*?(-->|\Z)|<!\[CDATA\[(.*?)(\]\]>|\Z)", re.DOTALL)


Tags = Iterator[tuple[int, re.Match[str], str]]


def read_trec_topics(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each topic's fields, with its line."""
    text = _MARKUP.sub(lambda found: _without_markup(found, name), text)
    present = (tag for tag in _HOLDERS if re.search(rf"<{tag}[\s>]", text, re.IGNORECASE))
    holder = next(present, None)
    if holder is None:
        cause = "this is XML or SGML with no <top>, <topic> or <query>; save the topics as a table"
        raise InputError(cause, file=name, line=1)
    if holder == "top":
        return _classic(_with_texts(filter(_is_boundary, _TAG.finditer(text))), name)
    return _elements(_with_texts(_TAG.finditer(text)), holder, name)


def _with_texts(tags: Iterator[re.Match[str]]) -> Tags:
    """Each tag with its line, and with the text up to the next."""
    line, counted = 1, 0
    for tag, following in pairwise(chain(tags, [None])):
        assert tag
        line += tag.string.count("\n", counted, tag.start())
        counted = tag.start()
        yield line, tag, tag.string[tag.end() : following.start() if following else None]


def _classic(tags: Tags, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    topic: tuple[int, dict[str, Any]] | None = None
    for line, tag, text in tags:
        closes, field = tag[1], tag[2].lower()
        if field == "top":
            if topic:
                yield topic
            topic = None if closes else (line, {})
        elif (role := _CLASSIC_ROLES.get(field)) and not closes:
            if topic is None or topic[1].get(role):
                raise InputError(f"a <top> is missing before this <{field}>", file=name, line=line)
            label = _LABELS[role].match(text)
            topic[1][role] = _words(text[label.end() if label else 0 :])
    if topic:
        yield topic


def _elements(tags: Tags, holder: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """A topic's attributes and children, by name. Children of one name make a list."""
    start, inside, attributes = 0, "", {}
    children: dict[str, list[list[str]]] = {}
    for line, tag, text in tags:
        closes, field = tag[1], tag[2].lower()
        if field == holder and not closes:
            if start:
                break
            start, inside, attributes = line, "", attributes_in(tag[3] or "")
            # As in <query id="7">tide tables</query>.
            children = {"text": [[text]]} if text.strip() else {}
        elif start and field == holder:
            texts = {
                key: [_words("".join(each)) for each in parts] for key, parts in children.items()
            }
            yield start, attributes | {k: v[0] if len(v) == 1 else v for k, v in texts.items()}
            start = 0
        elif inside == field and closes:
            inside = ""
        elif inside:
            children[inside][-1].append(text)
        elif start and not closes and not tag[0].endswith("/>"):
            children.setdefault(inside := field, []).append([text])
    if start:
        raise InputError(f"this <{holder}> is never closed", file=name, line=start)


def _without_markup(found: re.Match[str], name: str) -> str:
    """A CDATA section as ordinary text, and of a comment only its line breaks."""
    if not (found[1] or found[3]):
        line = 1 + found.string.count("\n", 0, found.start())
        raise InputError("a comment or CDATA section is never closed", file=name, line=line)
    return "\n" * found[0].count("\n") if found[1] else html.escape(found[2])


def _is_boundary(tag: re.Match[str]) -> bool:
    """An unknown tag inside a line is part of the text, as in a topic about `<div>`."""
    if tag[2].lower() in _CLASSIC_ROLES or tag[2].lower() in _CLASSIC_OTHERS:
        return True
    before = tag.string[max(0, tag.start() - 40) : tag.start()].rstrip(" \t")
    return before.endswith("\n")


def _words(text: str) -> str:
    return " ".join(unescaped(text).split())
