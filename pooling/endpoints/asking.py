"""Making a request from a template. A query goes in only after the template has been parsed."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote, unquote_plus, urlencode

import httpx

from pooling.endpoints.placeholders import (
    FREE_TEXT,
    PATTERN,
    filled,
    filled_json,
    for_its_key,
    is_whole,
    placeholders_in,
)
from pooling.endpoints.queries import Query
from pooling.endpoints.recipes import Recipe
from projects.errors import Refusal
from projects.outgoing.calls import Call
from projects.outgoing.hosts import origin_of
from qrelsmith.errors import quoted
from qrelsmith.formats.limits import MAX_JSON_DEPTH

_STRING_OR_PLACEHOLDER = re.compile(rf'"(?:[^"\\]|\\.)*+"?|{PATTERN}')
_IN_ADDRESS = re.compile(rf"([?&])([^?&=]*+)=((?:{PATTERN}|[^&])*)")
_HEADER_NAME = re.compile(r"[A-Za-z0-9_.-]+")
_OWN_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
# For a name without its signs. Most keys, such as `sort_key`, are no secret.
_SECRET_NAME = re.compile(
    r"authorization|authentication|cookie|secret(?!ar)|passw(or)?d|passphrase|credential|apikey"
    r"|(?<!page)token$|jwt$|^x?(key|auth|pass|pwd|sig|signature|bearer)$"
    r"|(access|account|admin|app|application|auth|client|functions?|licen[cs]e|master|private"
    r"|service|session|subscription|user)key$"
)


class Template:
    """Making one checks the recipe, and refuses it by field."""

    def __init__(self, recipe: Recipe) -> None:
        if re.match(r"[^/]*//[^/?]*\{\{", recipe.url):
            raise Refusal("A placeholder cannot be part of the host.", field="url")
        self.origin = origin_of(recipe.url)
        self._url = recipe.url.partition("#")[0]
        self._parameters = list(_lines(recipe.url_parameters, "=", "url_parameters"))
        self._body = _parsed(recipe.body)
        self._headers = _headers(recipe)
        self._placeholders = [
            placeholder
            for field in ("url", "url_parameters", "body")
            for placeholder in placeholders_in(getattr(recipe, field), field)
        ]
        if all(each.name == "depth" for each in self._placeholders):
            why = "The request is the same for every topic. Put {{query}} where the query goes."
            raise Refusal(why, field="body" if recipe.body else "url_parameters")
        _check_parameters(httpx.URL(self._url).params.multi_items(), self._parameters)
        self._url = _IN_ADDRESS.sub(
            lambda it: f"{it[1]}{it[2]}={for_its_key(unquote_plus(it[2]), it[3], unquote_plus)}",
            self._url,
        )
        self._parameters = [(name, for_its_key(name, text)) for name, text in self._parameters]

    def call(self, query: Query, depth: int) -> Call:
        """Refuses a query that it cannot send as it is."""
        values = query.values | {"depth": str(depth)}
        for name, filters in self._placeholders:
            if not values.get(name, "").strip() and "optional" not in filters:
                raise Refusal(f"It has no {name}, which the request needs.")
        url = filled(self._url, values, partial(quote, safe=""))
        if {".", ".."} & set(url.partition("?")[0].split("/")):
            raise Refusal("Dots alone cannot be a step of a path.")
        pairs = [(filled(name, values), filled(text, values)) for name, text in self._parameters]
        if pairs:
            url += ("&" if "?" in url else "?") + urlencode(pairs, quote_via=quote)
        try:
            httpx.URL(url)
        except httpx.InvalidURL:
            raise Refusal("It is too long for an address. Send it in a body.") from None
        if self._body is None:
            return Call("GET", url, headers=self._headers)
        return Call("POST", url, json.dumps(filled_json(self._body, values)), self._headers)


def require_header_name(name: str, field: str) -> None:
    if not _HEADER_NAME.fullmatch(name) or name.lower() in _OWN_HEADERS:
        raise Refusal("That cannot be the name of a header here.", field=field)


def _lines(text: str, separator: str, field: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(text.splitlines(), 1):
        name, found, value = (part.strip() for part in line.partition(separator))
        if name and found:
            yield name, value
        elif line.strip():
            raise Refusal(f"Line {number} is not of the form name{separator}value.", field=field)


def _check_parameters(in_address: list[tuple[str, str]], listed: list[tuple[str, str]]) -> None:
    for field, pairs in (("url", in_address), ("url_parameters", listed)):
        for name, text in pairs:
            # What a topic fills in is no stored secret.
            if _names_a_secret(name) and not is_whole(text):
                why = f"The parameter {quoted(name)} would be shown again. Give it as an API key."
                raise Refusal(why, field=field)
            _require_no_query_in_yql(name, text, field)
    for name, text in listed:
        # An address from a browser may end in q=*:*, and Solr takes the first q.
        if name in dict(in_address) and "{{" in text:
            why = f"{quoted(name)} is also among the URL parameters. Take it out of the address."
            raise Refusal(why, field="url")


def _names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(re.sub(r"[\W_]", "", name.lower())))


def _require_no_query_in_yql(key: str, text: str, field: str) -> None:
    for name, _ in placeholders_in(text, field) if key.lower() == "yql" else ():
        if name in FREE_TEXT:
            why = f"Inside YQL, the {name} would be syntax. Use userQuery() or userInput()."
            raise Refusal(why, field=field)


def _headers(recipe: Recipe) -> dict[str, str]:
    headers = {"accept": "application/json"}
    if recipe.body:
        headers["content-type"] = "application/json"
    for name, value in _lines(recipe.headers, ":", "headers"):
        require_header_name(name, "headers")
        if _names_a_secret(name):
            raise Refusal(f"{name} would be shown again. Give it as an API key.", field="headers")
        if not (value.isascii() and value.isprintable()) or re.search(PATTERN, value):
            raise Refusal(f"{name} must be plain ASCII, with no placeholder.", field="headers")
        headers[name.lower()] = value
    return headers


def _parsed(body: str) -> Any:
    """A placeholder may stand with or without quotes."""
    if not body:
        return None
    text = _STRING_OR_PLACEHOLDER.sub(lambda it: json.dumps(it[0]) if it[1] else it[0], body)
    try:
        parsed = json.loads(text)
        json.dumps(parsed, allow_nan=False)
    except json.JSONDecodeError as error:
        raise Refusal(f"Line {error.lineno} is not JSON: {error.msg}.", field="body") from None
    except (ValueError, RecursionError):
        raise Refusal("It is nested too deeply, or has an odd number.", field="body") from None
    if not isinstance(parsed, dict | list):
        raise Refusal("The body must be a JSON object or array.", field="body")
    _check(parsed, "", MAX_JSON_DEPTH)
    return parsed


def _check(value: Any, key: str, levels_left: int) -> None:
    if not levels_left:
        raise Refusal(f"It is nested more than {MAX_JSON_DEPTH} levels deep.", field="body")
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            _check(inner, str(name), levels_left - 1)
    elif isinstance(value, str):
        _require_no_query_in_yql(key, value, "body")
        for name, filters in placeholders_in(value, "body"):
            if "json" in filters and not is_whole(value):
                raise Refusal(f"With `|json`, {name} must be a whole value.", field="body")
