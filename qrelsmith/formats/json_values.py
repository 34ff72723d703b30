"""JSON Lines, or one JSON array of any size, to values that can be stored as they are."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.limits import MAX_JSON_DEPTH, MAX_LINE_BYTES, MIB, UNSTORABLE
from qrelsmith.formats.sieve import Sieve
from qrelsmith.formats.sources import Content

_START = re.compile(r'\s*(?:\{|\[\s*(?:["{\[\]]|$))')
# An array, or an object whose first line leaves it open.
_NOT_LINES = re.compile(r"\s*+(?:\[|.*+(?<![}\s])|.*[{\[,][ \t]*\n)")
_FIRST_PAIR = re.compile(r'\{ ?"([^"\\]*)": ?(?:"([^"\\]*)"|([0-9]+)[,}])')
_SPACE = re.compile(r"[ \t\n]*")
_SUSPECT_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_TOO_DEEP = f"the JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels"


def is_json(content: Content) -> bool:
    return content.kind == "text" and bool(_START.match(content.opening))


def read_values(content: Content, sieve: Sieve | None = None) -> Iterator[tuple[int, Any]]:
    """Each value with its line: those of an array, or those that follow one another."""
    if _NOT_LINES.match(content.opening):
        return _Stream(content).values()
    return _read_lines(content, sieve)


def read_members(content: Content) -> Iterator[tuple[int, str, Any]]:
    """The line, key and value of each member of one object. An array comes in lists of one."""
    return _Stream(content).members()


def embedded_object(text: str) -> dict[str, Any] | None:
    """The object that a string holds, if it is one that can be stored."""
    try:
        value, end = _decode(text := text.strip(), 0)
    except ValueError:
        return None
    return value if isinstance(value, dict) and end == len(text) else None


def _read_lines(content: Content, sieve: Sieve | None) -> Iterator[tuple[int, Any]]:
    for line, text in content.lines():
        if not (text := text.strip()):
            continue
        pair = sieve and _FIRST_PAIR.match(text)
        if sieve and pair and pair[1] == sieve.key and pair[pair.lastindex or 0] not in sieve.ids:
            continue
        try:
            value, end = _decode(text, 0)
            if end < len(text):
                raise json.JSONDecodeError("Extra data", text, end)
        except json.JSONDecodeError as error:
            cause = (
                f"this is not JSON ({error.msg.removesuffix(' at')} at character {error.colno}); "
                "JSON Lines has one whole object on each line"
            )
            raise InputError(cause, file=content.name, line=line) from None
        except InputError as error:
            raise InputError(error.cause, file=content.name, line=line) from None
        yield line, value


class _Stream:
    """Holds one value at a time, however the lines fall."""

    def __init__(self, content: Content) -> None:
        self._name, self._blocks = content.name, content.blocks(whole_lines=False)
        self._text, self._at, self._line = "", 0, 1

    def values(self) -> Iterator[tuple[int, Any]]:
        while character := self._next_character():
            yield from self._elements() if character == "[" else [self._value()]

    def members(self) -> Iterator[tuple[int, str, Any]]:
        self._skip("{")
        more = not self._skip("}")
        while more:
            line, key = self._value()
            if not (isinstance(key, str) and self._skip(":")):
                raise self._error("this is not JSON (a key and a colon were expected)")
            if self._next_character() == "[":
                yield from ((line, key, [value]) for line, value in self._elements())
            else:
                yield line, key, self._value()[1]
            if not (more := self._skip(",")) and not self._skip("}"):
                raise self._error("this is not JSON (a comma or the closing } is missing)")
        if self._next_character():
            raise self._error("this is not JSON (more follows the closing })")

    def _elements(self) -> Iterator[tuple[int, Any]]:
        self._skip("[")
        more = not self._skip("]")
        while more:
            yield self._value()
            if not (more := self._skip(",")) and not self._skip("]"):
                raise self._error("this is not JSON (a comma or the closing ] is missing)")

    def _value(self) -> tuple[int, Any]:
        self._next_character()
        while True:
            try:
                (value, end), line = _decode(self._text, self._at), self._line
            except json.JSONDecodeError as error:
                is_cut = error.pos == len(self._text) or error.msg.startswith("Unterminated")
                held = len(self._text) - self._at
                if is_cut and held > MAX_LINE_BYTES:
                    cause = f"is longer than the limit of {MAX_LINE_BYTES // MIB} MiB"
                    raise self._error(f"a JSON value {cause}") from None
                # Doubling keeps the cost of starting again linear.
                if is_cut and self._read(min(held, MAX_LINE_BYTES - held)):
                    continue
                self._move(error.pos)
                raise self._error(f"this is not JSON ({error.msg.removesuffix(' at')})") from None
            except InputError as error:
                raise self._error(error.cause) from None
            self._move(end)
            return line, value

    def _skip(self, character: str) -> bool:
        found = self._next_character() == character
        self._at += found
        return found

    def _next_character(self) -> str:
        while space := _SPACE.match(self._text, self._at):
            self._move(space.end())
            if self._at < len(self._text) or not self._read(0):
                break
        return self._text[self._at : self._at + 1]

    def _read(self, more_than: int) -> bool:
        parts = []
        while more_than >= 0 and (block := next(self._blocks, None)):
            parts.append(block.data.decode())
            more_than -= len(parts[-1])
        if parts:
            self._text, self._at = "".join([self._text[self._at :], *parts]), 0
        return bool(parts)

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _error(self, cause: str) -> InputError:
        return InputError(cause, file=self._name, line=self._line)


def _decode(text: str, start: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except (InputError, json.JSONDecodeError):
        raise
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except ValueError:
        raise InputError("a number has too many digits") from None
    text = text[start:end]
    may_nest = "[" in text or text.find("{", 1) > 0
    if ("\\" in text and _SUSPECT_ESCAPE.search(text)) or (
        may_nest and text.count("{") + text.count("[") > MAX_JSON_DEPTH
    ):
        _check_storable(value, depth=1)
    return value, end


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {quoted(key)} is given twice")
    return value


def _constant(text: str) -> str | None:
    """Python writes these although JSON lacks them. NaN is a gap, and Infinity stays as text."""
    return None if text == "NaN" else text


def _finite_float(text: str) -> float:
    if math.isinf(number := float(text)):
        raise InputError(f"the number {quoted(text)} is too large")
    return number


def _check_storable(value: object, *, depth: int) -> None:
    if isinstance(value, str) and (found := UNSTORABLE.search(value)):
        kind = "a NUL character" if found[0] == "\0" else "a lone surrogate"
        raise InputError(f"\\u{ord(found[0]):04x} is {kind}, which is not text")
    if isinstance(value, dict | list):
        if depth > MAX_JSON_DEPTH:
            raise InputError(_TOO_DEEP)
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(part, depth=depth + 1)


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=_finite_float, parse_constant=_constant
)
