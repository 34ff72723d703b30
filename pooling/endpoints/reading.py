"""Reading an engine's reply as hits. What cannot be read is a failure, never an empty list."""

import json
import math
from typing import Any, NamedTuple

import jmespath
from jmespath.exceptions import JMESPathError

from pooling.endpoints import engine_faults
from pooling.endpoints.recipes import Recipe
from projects.errors import Refusal
from projects.outgoing.calls import CallFailed, Reply
from projects.outgoing.credentials import Credentials
from qrelsmith.errors import quoted
from qrelsmith.formats.documents import Document
from qrelsmith.formats.ids import id_fault
from qrelsmith.formats.limits import MAX_JSON_DEPTH, UNSTORABLE

PATHS = ("hits", "id", "score", "title", "text", "fields")
_MOST_COPIES = 64
# Those whose growth `_copies` knows: all of the specification's.
_FUNCTIONS = (
    *("abs", "avg", "ceil", "contains", "ends_with", "floor", "join", "keys", "length", "map"),
    *("max", "max_by", "merge", "min", "min_by", "not_null", "reverse", "sort", "sort_by"),
    *("starts_with", "sum", "to_array", "to_number", "to_string", "type", "values"),
)
_LONGEST_QUOTE = 300
_MARK = "\N{REPLACEMENT CHARACTER}"


class Hit(NamedTuple):
    document: Document
    score: float | None


class Answer(NamedTuple):
    hits: list[Hit]
    repeats: int
    """How many hits were left out for having the id of a better one."""
    milliseconds: float


class Reader:
    """Making one checks the paths, and refuses them by field."""

    def __init__(self, recipe: Recipe, credentials: Credentials | None = None) -> None:
        self._engine, self._credentials = recipe.engine, credentials
        self._paths = {
            name: _compiled(path, f"{name}_path")
            for name in PATHS
            if (path := getattr(recipe, f"{name}_path")) or name in ("hits", "id")
        }

    def read(self, reply: Reply, depth: int) -> Answer:
        parsed = self.parse(reply)
        if not 200 <= reply.status < 300:
            raise CallFailed(self._with_words(f"The host answered HTTP {reply.status}", parsed))
        if parsed is None:
            raise CallFailed("The reply is not JSON.")
        if why := engine_faults.partial_in(self._engine, parsed):
            raise CallFailed(self._with_words(why, parsed), may_pass=True)
        if why := engine_faults.fault_in(parsed):
            raise CallFailed(self._with_words(why, parsed))
        listed = self._find("hits", parsed)
        if listed is None and engine_faults.means_no_hits(self._engine, parsed):
            listed = []
        if not isinstance(listed, list):
            raise CallFailed("The path to the hits finds no list in the reply.")
        hits: dict[str, Hit] = {}
        repeats = 0
        for place, each in enumerate(listed, 1):
            if len(hits) == depth:
                break
            hit = self._hit(each, place)
            repeats += hits.setdefault(hit.document.id, hit) is not hit
        return Answer(list(hits.values()), repeats, reply.milliseconds)

    def parse(self, reply: Reply) -> Any:
        """Fit to be stored and shown. None if it is not JSON."""
        try:
            return self._cleaned(json.loads(reply.body), MAX_JSON_DEPTH)
        except (ValueError, RecursionError):
            return None

    def hide(self, text: str) -> str:
        return self._credentials.hide_in_message(text) if self._credentials else text

    def _cleaned(self, value: Any, levels_left: int) -> Any:
        if isinstance(value, str):
            text = UNSTORABLE.sub(_MARK, value)
            return self._credentials.hide_in_data(text) if self._credentials else text
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        if not isinstance(value, dict | list):
            return value
        if not levels_left:
            raise CallFailed(f"The reply is nested more than {MAX_JSON_DEPTH} levels deep.")
        if isinstance(value, list):
            return [self._cleaned(each, levels_left - 1) for each in value]
        return {self._cleaned(k, 0): self._cleaned(v, levels_left - 1) for k, v in value.items()}

    def _with_words(self, why: str, parsed: Any) -> str:
        # Hidden before it is cut, or the start of a secret could stay.
        words = " ".join(self.hide(engine_faults.words_in(parsed)).split())[:_LONGEST_QUOTE]
        return f"{why}: “{words}”." if words else f"{why}."

    def _find(self, name: str, value: Any) -> Any:
        try:
            return self._paths[name].search(value) if name in self._paths else None
        except (ValueError, TypeError, ArithmeticError, RecursionError):
            raise CallFailed(f"The path to the {name} does not fit the reply's values.") from None

    def _hit(self, hit: Any, place: int) -> Hit:
        fields = self._find("fields", hit) or {}
        if not isinstance(fields, dict):
            raise CallFailed(f"In hit {place}, the path to the fields finds no object.")
        document = Document(
            self._id(hit, place),
            " ".join(_texts(self._find("title", hit), "title", place)),
            "\n".join(_texts(self._find("text", hit), "text", place)),
            {name: value for name, value in fields.items() if value is not None},
        )
        return Hit(document, _score(_single(self._find("score", hit))))

    def _id(self, hit: Any, place: int) -> str:
        found = _single(self._find("id", hit))
        if type(found) not in (str, int):
            what = "nothing" if found is None else f"{quoted(found)}, which is not one id"
            raise CallFailed(f"In hit {place}, the path to the id finds {what}.")
        id = str(found)
        if why := id_fault(id, "document") or (_MARK in id and "the id is not text"):
            raise CallFailed(f"In hit {place}, {why}.")
        if engine_faults.is_internal(self._engine, id):
            why = f"Hit {place} has only the engine's internal id, {quoted(id)}."
            raise CallFailed(f"{why} Point the path to the id at one of its fields.")
        return id


def _compiled(path: str, field: str) -> Any:
    try:
        compiled = jmespath.compile(path)
    except (JMESPathError, RecursionError):
        advice = 'Write names with signs in double quotes, as in fields."dc:title".'
        raise Refusal(f"This is not a JMESPath expression. {advice}", field=field) from None
    if _copies(compiled.parsed, field) > _MOST_COPIES:
        why = f"A path can select {_MOST_COPIES} things at most, or repeat one that often."
        raise Refusal(why, field=field)
    return compiled


def _copies(node: Any, field: str) -> int:
    """About how often it can repeat its input. A row of `[@, @]` would fill any memory."""
    kind, children = node["type"], [each for each in node["children"] if isinstance(each, dict)]
    if kind == "literal":  # A projection puts the whole of it in the place of each item.
        text = str(node["value"])
        return 1 + len(text) // 20 + (0 if isinstance(node["value"], str) else text.count(","))
    inner = [_copies(child, field) for child in children]
    if kind != "function_expression":
        return sum(inner) if kind.startswith("multi_select") else math.prod(inner)
    name = node["value"]
    if name not in _FUNCTIONS or not children:
        raise Refusal(f"A path cannot call {quoted(name)} like this.", field=field)
    if name == "join" and children[0]["type"] != "literal":
        raise Refusal("Give join a fixed separator, as in join(' ', tags).", field=field)
    if name == "map":
        return math.prod(inner)
    return sum(inner) * (2 if name == "to_string" else 1)  # It doubles each backslash.


def _single(value: Any) -> Any:
    """Solr gives any multi-valued field as a list, even of one."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _texts(value: Any, name: str, place: int) -> list[str]:
    if isinstance(value, dict):
        raise CallFailed(f"In hit {place}, the path to the {name} finds an object, not text.")
    if isinstance(value, list):
        return [text for each in value for text in _texts(each, name, place)]
    return [] if value is None else [str(value)]


def _score(value: Any) -> float | None:
    """None also for Vespa's "-Infinity"."""
    try:
        return score if math.isfinite(score := float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None
