"""Values inside Vespa's YQL, where they must not become syntax."""

import re
from collections.abc import Callable

from projects.errors import Refusal
from qrelsmith.errors import quoted

_STRING = "|".join(rf"{mark}(?:[^{mark}\\]|\\.)*+{mark}" for mark in "\"'")
_FINISHED = re.compile(rf"""(?:[^"'/]|{_STRING}|//[^\r\n]*+[\r\n]|/\*.*?\*/|/(?![/*]))*+""", re.S)
_TERM = rf"\s*+(?:-?[0-9.]++[eE][-+][0-9]++|[\w.-]++|{_STRING})\s*+"
_TERMS = re.compile(rf"{_TERM}(?:,{_TERM})*+", re.S | re.A)

QUOTES = {"in_yql": "", "in_double_quotes": '"', "in_single_quotes": "'"}
"""The filters that a placeholder gets for its place. Nobody types them."""


def marked(yql: str, placeholder: str, decode: Callable[[str], str] = str) -> str:
    """Adds to each placeholder the filter for its place."""
    filters, unfinished, done = {mark: name for name, mark in QUOTES.items()}, "", 0

    def mark(found: re.Match[str]) -> str:
        nonlocal unfinished, done
        before, done = unfinished + decode(yql[done : found.start()]), found.end()
        rest = _FINISHED.sub("", before, count=1)
        # After a backslash, our own escape would be undone. A comment has no escapes.
        is_in_string = re.fullmatch(_STRING, rest + rest[:1], re.S)
        unfinished = rest[:2] if rest[:1] == "/" else rest[:1]
        return f"{found[0][:-2]}|{filters[rest[:1] if is_in_string else '']}}}}}"

    return re.sub(placeholder, mark, yql)


def encoded(name: str, text: str, quote: str) -> str:
    if quote:
        return text.replace("\\", "\\\\").replace(quote, f"\\{quote}")
    if text and not _TERMS.fullmatch(text):
        raise Refusal(
            f"Its {name}, {quoted(text)}, would be syntax inside YQL. Put quotes around the "
            "placeholder."
        )
    return text
