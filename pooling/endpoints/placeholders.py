"""The placeholders of a request template, such as `{{query}}` and `{{parameters.vector|json}}`."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pooling.endpoints import yql
from projects.errors import Refusal
from qrelsmith.errors import quoted

PATTERN = r'\{\{\s*(parameters\.[^{}|"\n]+|\w+\s*)((?:\|\s*\w+\s*)*)\}\}'
FREE_TEXT = ("query", "description", "narrative")
_PLACEHOLDER = re.compile(PATTERN)
_NAMES = (*FREE_TEXT, "topic", "depth")
_FILTERS = ("lucene", "json", "optional")
_LUCENE_SYNTAX = re.compile(r'[-+=&|!(){}\[\]^"~*?:\\/]|(?<!\S)(?:AND|OR|NOT)(?!\S)')

Values = Mapping[str, str]


class Placeholder(NamedTuple):
    name: str
    filters: tuple[str, ...]

    @classmethod
    def of(cls, found: re.Match[str]) -> "Placeholder":
        return cls(found[1].strip(), tuple(re.findall(r"\w+", found[2])))

    def text(self, values: Values) -> str:
        text = values.get(self.name, "")
        if "lucene" in self.filters:
            # Elasticsearch has no way to escape the signs of a range.
            text = _LUCENE_SYNTAX.sub(r"\\\g<0>", re.sub("[<>]", " ", text))
        for place in yql.QUOTES.keys() & self.filters:
            text = yql.encoded(self.name, text, yql.QUOTES[place])
        return text

    def value(self, values: Values) -> Any:
        """Where it is the whole of a JSON value."""
        text = self.text(values)
        if self.name != "depth" and "json" not in self.filters:
            return text
        try:
            value = json.loads(text.strip() or "null")
            json.dumps(value, allow_nan=False)
        except (ValueError, RecursionError):
            raise Refusal(f"Its {self.name}, {quoted(text)}, is not JSON.") from None
        return value


def placeholders_in(text: str, field: str) -> list[Placeholder]:
    found = [Placeholder.of(each) for each in _PLACEHOLDER.finditer(text)]
    for name, filters in found:
        if name not in _NAMES and not name.startswith("parameters."):
            known = f"{', '.join(_NAMES)} and parameters.NAME"
            raise Refusal(f"There is no placeholder {quoted(name)}, only {known}.", field=field)
        if unknown := [each for each in filters if each not in _FILTERS]:
            known = ", ".join(_FILTERS)
            raise Refusal(f"There is no filter {quoted(unknown[0])}, only {known}.", field=field)
        if "json" in filters and name in FREE_TEXT:
            raise Refusal(f"The {name} is always sent as text. Leave out `|json`.", field=field)
    return found


def is_whole(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


def for_its_key(key: str, value: Any, decode: Callable[[str], str] = str) -> Any:
    """Ready to be filled. In YQL, a lone placeholder is a statement that a topic brings."""
    is_yql = key.lower() == "yql" and isinstance(value, str) and not is_whole(value)
    return yql.marked(value, PATTERN, decode) if is_yql else value


def filled(text: str, values: Values, encode: Callable[[str], str] = str) -> str:
    """In one pass, so that a query which looks like a placeholder stays as it is."""
    return _PLACEHOLDER.sub(lambda found: encode(Placeholder.of(found).text(values)), text)


def filled_json(template: Any, values: Values) -> Any:
    if isinstance(template, dict):
        return {
            filled(key, values): filled_json(for_its_key(key, each), values)
            for key, each in template.items()
        }
    if isinstance(template, list):
        return [filled_json(each, values) for each in template]
    if not isinstance(template, str):
        return template
    whole = _PLACEHOLDER.fullmatch(template)
    return Placeholder.of(whole).value(values) if whole else filled(template, values)
