"""What topics and documents in markup share."""

import html
import re
from html.entities import html5

from qrelsmith.formats.sources import Content

# Without its semicolon, `&copy` is text.
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
_ATTRIBUTE = re.compile(r"""\s([\w:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_START = re.compile(r"\s*<[?!A-Za-z][^<]*?[>\[]")


def is_markup(content: Content) -> bool:
    return content.kind == "text" and bool(_START.match(content.opening))


def unescaped(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def attributes_in(tag: str) -> dict[str, str]:
    found = _ATTRIBUTE.findall(tag)
    return {name.lower(): unescaped("".join(values)).strip() for name, *values in found}


def _character(entity: re.Match[str]) -> str:
    is_known = entity[0][1] == "#" or entity[0][1:] in html5
    return html.unescape(entity[0]) if is_known else entity[0]
