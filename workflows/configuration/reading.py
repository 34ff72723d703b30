"""YAML as keys with their lines. Values stay text, so that `no` and `010` can be names."""

from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

import yaml

from qrelsmith.errors import InputError, quoted
from qrelsmith.formats.sources import Source, read_lines
from qrelsmith.wording import some_of

MOST_BYTES = 512 * 1024
_MOST_NAMED, _MOST_ENTRIES = 10, 200
_NULL = "tag:yaml.org,2002:null"

Key = tuple[str, ...]
KeysUnder = Callable[[Key], Sequence[str] | None]
"""Those that may come next: none under a setting, and None where any name may."""


class Given(NamedTuple):
    value: str | list[str] | None
    line: int


def text_of(source: Source, name: str) -> str:
    return "".join(f"{line}\n" for _, line in read_lines(source, name, limit=MOST_BYTES))


def settings_in(text: str, name: str, keys_under: KeysUnder) -> dict[Key, Given]:
    root = _composed(text, name)
    if not isinstance(root, yaml.MappingNode):
        raise InputError("it holds no settings, such as `slo:` and the keys under it", file=name)
    unknown: list[InputError] = []
    try:
        found = dict(_walk(root, (), keys_under, unknown))
    except InputError as error:
        raise InputError(error.cause, file=name, line=error.line) from None
    if unknown:
        first, rest = unknown[0], [f"{each}" for each in unknown[1:]]
        more = f". Also {some_of(rest, _MOST_NAMED - 1)}" if rest else ""
        raise InputError(first.cause + more, file=name, line=first.line)
    return found


def dotted(key: Key) -> str:
    return ".".join(step if step.isprintable() else quoted(step) for step in key)


def _composed(text: str, name: str) -> yaml.Node | None:
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        cause = ", ".join(filter(None, [error.context, error.problem]))
        line = error.problem_mark.line + 1 if error.problem_mark else None
        hint = "; indent with spaces, not tabs" * ("'\\t'" in cause)
        raise InputError(f"this is not YAML ({cause}){hint}", file=name, line=line) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError("there is a control character", file=name, line=line) from None
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply, or has an odd escape", file=name) from None
    return root


def _walk(
    mapping: yaml.MappingNode, above: Key, keys_under: KeysUnder, unknown: list[InputError]
) -> Iterator[tuple[Key, Given]]:
    known, lines = keys_under(above), dict[str, int]()
    for name_node, node in _entries(mapping):
        line = name_node.start_mark.line + 1
        key = (*above, name := _text(name_node, "a key"))
        if lines.setdefault(name, name_node.start_mark.index) != name_node.start_mark.index:
            raise InputError(f"{dotted(key)} is given twice", line=line)
        if known is not None and name not in known:
            unknown.append(InputError(_why_unknown(key, known), line=line))
        elif keys_under(key) == []:
            yield key, Given(_value(node, dotted(key)), line)
        elif isinstance(node, yaml.MappingNode) and (node.value or known):
            yield from _walk(node, key, keys_under, unknown)
        elif node.tag != _NULL or not known:  # A name alone must not pass for one that is added.
            raise InputError(f"{dotted(key)} takes keys, indented under it", line=line)


def _entries(node: yaml.CollectionNode) -> list[Any]:
    """Bounded, since aliases can repeat one long list under every key."""
    if len(node.value) > _MOST_ENTRIES:
        raise InputError(f"there are over {_MOST_ENTRIES} entries", line=node.start_mark.line + 1)
    return list(node.value)


def _value(node: yaml.Node, what: str) -> str | list[str] | None:
    if isinstance(node, yaml.SequenceNode):
        return [_text(each, f"each of {what}") for each in _entries(node)]
    return None if node.tag == _NULL else _text(node, what)


def _text(node: yaml.Node, what: str) -> str:
    line = node.start_mark.line + 1
    if not isinstance(node, yaml.ScalarNode):
        raise InputError(f"{what} must be a plain value", line=line)
    if not node.tag.startswith("tag:yaml.org,2002:"):
        raise InputError(f"tags such as {quoted(node.tag)} are not supported", line=line)
    if node.value != node.value.encode(errors="replace").decode() or "\0" in node.value:
        raise InputError(f"{what} holds an escape that is no character", line=line)
    return str(node.value)


def _why_unknown(key: Key, known: Sequence[str]) -> str:
    meant = get_close_matches(key[-1].lower(), known, n=1)
    hint = f"did you mean {meant[0]}?" if meant else f"known there: {', '.join(known)}"
    return f"unknown key {dotted((*key[:-1], key[-1][:60]))} ({hint})"
