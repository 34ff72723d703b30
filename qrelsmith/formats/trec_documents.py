"""Documents in TREC's SGML: `<DOC>` after `<DOC>`, in either letter case, with no root needed."""

import html
import re
from collections.abc import Iterator

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.limits import MAX_LINE_BYTES, MIB
from qrelsmith.formats.sgml import attributes_in, unescaped
from qrelsmith.formats.sieve import Sieve
from qrelsmith.formats.sources import Content

_DOC = re.compile(r"<(/?)[Dd][Oo][Cc](\s[^<>]*+)?>")
_DOCNO = re.compile(r"<docno>([^<]*+)(?:</docno>)?", re.IGNORECASE)
_OPENING = re.compile(r"<([A-Za-z][\w.:-]*+)(?:\s[^<>]*+)?>")
_FLAGS = (
    "allowfullscreen|async|border|checked|compact|controls|defer|disabled|hidden|itemscope|"
    "multiple|noresize|noshade|nowrap|readonly|required|selected"
)
# In `a<b and c>d`, what follows the name is no attribute.
_TAG = re.compile(
    rf"</?[a-z][\w.:-]*+(?:\s++(?:[\w:-]++\s*+=|(?:{_FLAGS})\b)[^<>]*+|\s*+/?)>|<[!?][^<>]*+>",
    re.IGNORECASE,
)
_HIDING = re.compile(r"<(!--|!\[CDATA\[|(?:script|style)(?=[\s>]))", re.IGNORECASE | re.ASCII)
_ENDS = {
    start: re.compile(end, re.IGNORECASE)
    for start, end in {
        "!--": "-->",
        "![cdata[": r"\]\]>",
        "script": r"</script\s*>",
        "style": r"</style\s*>",
    }.items()
}
_BLANK_LINES = re.compile(r"\n\s*\n")
_TITLES = ("title", "headline", "head", "hl", "ti", "doctitle")
_IDS = ("id", "docid", "doc_id", "document_id", "docno", "pid")
_NOT_CONTENT = (*_IDS, "dochdr", "docoldno")
# These hold a title or a <TEXT> of their own, in newswire and in web pages.
_WRAPPERS = ("body", "html")
_WEB_PAGE = re.compile(r"<html[\s>]", re.IGNORECASE)
_INLINE = ("a", "b", "em", "font", "i", "span", "strong", "sub", "sup", "u")
_BREAK = re.compile(r"</?(?:p|br|div|li|tr|td|th|h[1-6])\b", re.IGNORECASE)
# Each is searched for to the end of the document.
_MOST_UNCLOSED = 50


def read_trec_documents(
    content: Content, sieve: Sieve | None
) -> Iterator[tuple[int, dict[str, str]]]:
    for line, attributes, body in _bodies(content):
        number = _DOCNO.search(body)
        doc = unescaped(number[1]).strip() if number else attributes_in(attributes).get("id")
        if doc is None:
            raise InputError("this <DOC> has no <DOCNO>", file=content.name, line=line)
        if not (sieve and sieve.key == "id" and doc not in sieve.ids):
            rest = body[: number.start()] + body[number.end() :] if number else body
            yield line, {"id": doc, **_fields(rest)}


def _bodies(content: Content) -> Iterator[tuple[int, str, str]]:
    """The line, the attributes and the inside of each `<DOC>`."""
    start, attributes, size, any_found = 0, "", 0, False
    parts: list[str] = []

    def error(cause: str, line: int) -> InputError:
        return InputError(cause, file=content.name, line=line)

    for line, data in content.blocks():
        text, at = data.decode(), 0
        for tag in _DOC.finditer(text):
            before = text[at : tag.start()]
            line += before.count("\n")
            if start and not tag[1]:
                raise error("this <DOC> is not closed before the next", start)
            if tag[1] and not start:
                raise error("this </DOC> closes no <DOC>", line)
            if start:
                yield start, attributes, "".join([*parts, before])
            start, attributes, parts, size = 0 if start else line, tag[2] or "", [], 0
            line, at, any_found = line + attributes.count("\n"), tag.end(), True
        parts.append(text[at:])
        if (size := size + len(parts[-1])) > MAX_LINE_BYTES:
            cause = f"no <DOC> starts or ends within the limit of {MAX_LINE_BYTES // MIB} MiB"
            raise error(cause, start or line)
    if start:
        raise error("this <DOC> is never closed; the file may be cut short", start)
    if not any_found:
        raise error(f"this is XML or SGML with no <DOC>: {quoted(content.opening.strip())}", 1)


def _fields(body: str) -> dict[str, str]:
    """`<TEXT>` is the text, and other elements are fields. Without it, all but a title is text."""
    if "<" not in body:
        return {"text": _text(body)}
    body = _without_hidden(body)
    wrappers = (*_WRAPPERS, "head") if _WEB_PAGE.search(body) else _WRAPPERS
    elements: dict[str, list[str]] = {}
    loose, at, unclosed = [], 0, set()
    while tag := _OPENING.search(body, at):
        name = tag[1].lower()
        is_wrapper = name in wrappers
        end = -1 if tag[1] in unclosed or is_wrapper else body.find(f"</{tag[1]}>", tag.end())
        loose.append(body[at : tag.start()])
        if end < 0:
            loose.append(tag[0])
            unclosed.add(tag[1])
            at = tag.end()
            if len(unclosed) > _MOST_UNCLOSED:
                break
            continue
        inside, at = body[tag.end() : end], end + len(tag[1]) + 3
        elements.setdefault(name, []).append(_text(inside))
        if name not in (*_TITLES, *_NOT_CONTENT):
            loose.append(inside if name in _INLINE else f"\n{inside}\n")
    fields = {name: "\n\n".join(filter(None, texts)) for name, texts in elements.items()}
    title = " ".join(next((fields.pop(name) for name in _TITLES if fields.get(name)), "").split())
    if "text" not in fields:
        headings = (fields.get(name) for name in _TITLES)
        text = "\n\n".join(filter(None, [*headings, _text("".join([*loose, body[at:]]))]))
        return {"title": title, "text": text}
    # The id has been found, so no other element may pass for it.
    others = {name: text for name, text in fields.items() if text and name not in _IDS}
    return {"title": title, **others, "text": fields["text"]}


def _without_hidden(body: str) -> str:
    """Comments, scripts and styles go, and CDATA becomes text. What is never closed is text."""
    kept, at, unclosed = [], 0, set()
    while start := _HIDING.search(body, at):
        kind = start[1].lower()
        kept.append(body[at : start.start()])
        end = None if kind in unclosed else _ENDS[kind].search(body, start.end())
        if not end:
            unclosed.add(kind)
            kept.append(start[0] if kind.isalpha() else html.escape(start[0]))
        elif kind == "![cdata[":
            kept.append(html.escape(body[start.end() : end.start()]))
        at = (end or start).end()
    return "".join([*kept, body[at:]])


def _text(markup: str) -> str:
    if "<" in markup:
        markup = _BLANK_LINES.sub("\n\n", _TAG.sub(_gap, markup))
    return unescaped(markup).strip()


def _gap(tag: re.Match[str]) -> str:
    return "\n" if _BREAK.match(tag[0]) else ""
