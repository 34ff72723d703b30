"""How engines say that a search failed, or that its results are only a part."""

from typing import Any

import jmespath

from pooling.endpoints.recipes import Engine

_ELASTIC = {
    "timed_out": "the search timed out",
    "_shards.failed && _shards.failed != `0`": "some shards failed",
    "[_clusters.skipped, _clusters.partial, _clusters.failed][?@ != `0` && @]": (
        "some clusters did not answer in full"
    ),
}
_PARTIAL: dict[str, dict[str, str]] = {
    Engine.ELASTICSEARCH: _ELASTIC,
    Engine.OPENSEARCH: _ELASTIC,
    Engine.SOLR: {"responseHeader.partialResults": "the search was cut short"},
    Engine.VESPA: {
        "root.errors": "the search had errors",
        "root.coverage.full == `false`": "not all documents were searched",
    },
}
# The most telling first.
_WORDS = jmespath.compile(
    "error.root_cause[0].reason || error.reason || _shards.failures[0].reason.reason || error.msg"
    " || root.errors[0].message || root.errors[0].summary || error.message || errors[0].message"
    " || error || errors || detail || message"
)


def fault_in(reply: Any) -> str:
    """For a reply whose status says that all went well."""
    return "The reply holds an error" if jmespath.search("error || errors", reply) else ""


def partial_in(engine: str, reply: Any) -> str:
    signs = _PARTIAL.get(engine, {})
    why = next((why for sign, why in signs.items() if jmespath.search(sign, reply)), "")
    return why and f"The results are partial, since {why}"


def words_in(reply: Any) -> str:
    """The engine's own, if it has any."""
    return str(_WORDS.search(reply) or "")


def means_no_hits(engine: str, reply: Any) -> bool:
    """Vespa leaves the list out."""
    root = jmespath.search("root", reply)
    return engine == Engine.VESPA and isinstance(root, dict) and "children" not in root


def is_internal(engine: str, id: str) -> bool:
    """Vespa's stand-in where a summary has no `documentid`, or a group in place of a hit."""
    return engine == Engine.VESPA and id.startswith(("index:", "group:"))
