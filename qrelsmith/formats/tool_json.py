"""The judgments in a Quepid book, an OpenSearch judgment list, or a `_rank_eval` request."""

from collections.abc import Callable, Iterator
from typing import Any

from qrelsmith.errors import quoted
from qrelsmith.formats.json_values import embedded_object, read_members
from qrelsmith.formats.records import Record
from qrelsmith.formats.sources import Content

Json = dict[str, Any]
_Reader = Callable[[Json, Record, Content], Iterator[Json]]


def tool_records(content: Content) -> Iterator[Record]:
    """A pair that nobody rated is a record without values."""
    for line, key, entries in read_members(content):
        place = Record(content.name, line, {}, {})
        for entry in objects_under({key: entries}, key, place) if key in _READERS else ():
            # Only Quepid's entries are pairs.
            unrated: list[Json] = [{}] if key == "query_doc_pairs" else []
            for values in [*_READERS[key](entry, place, content)] or unrated:
                yield Record(content.name, line, values, {})


def objects_under(holder: Json, key: str, place: Record) -> list[Json]:
    value = holder.get(key) or []
    if not (isinstance(value, list) and all(isinstance(each, dict) for each in value)):
        raise place.error(f"{quoted(key)} should be a list of objects, but has {quoted(value)}")
    return value


def _quepid(pair: Json, place: Record, content: Content) -> Iterator[Json]:
    options = pair.get("options")
    shared = {
        # Quepid has no ids for topics. Our own books keep them here.
        "topic": options.get("topic_id") if isinstance(options, dict) else None,
        "query": pair.get("query_text"),
        "description": pair.get("information_need"),
        "doc": pair.get("doc_id"),
        **_document(pair.get("document_fields")),
    }
    nameless = 0
    for judgement in objects_under(pair, "judgements", place):
        is_skip = judgement.get("unrateable") or judgement.get("judge_later")
        grade, judge = None if is_skip else judgement.get("rating"), judgement.get("user_email")
        if not judge and grade is not None:
            # The name that Quepid gives them. Several may have judged one pair.
            nameless += 1
            judge = content.hints.assessor or "Anonymous"
            judge += f" {nameless}" if nameless > 1 else ""
        yield shared | {"assessor": judge, "grade": grade, "comment": judgement.get("explanation")}


def _document(fields: object) -> Json:
    # Older books have a string of JSON here.
    fields = embedded_object(fields) if isinstance(fields, str) else fields
    if not (isinstance(fields, dict) and fields):
        return {}

    def take(*keys: str) -> Any:
        return next((fields.pop(key) for key in keys if isinstance(fields.get(key), str)), None)

    title, text = take("title", "name"), take("text", "contents", "body", "description")
    return {"title": title, "text": text, "fields": fields}


def _opensearch(entry: Json, place: Record, _: Content) -> Iterator[Json]:
    for rating in objects_under(entry, "ratings", place):
        yield {
            "query": entry.get("query"),
            "doc": rating.get("docId"),
            "grade": rating.get("rating"),
        }


def _rank_eval(request: Json, place: Record, _: Content) -> Iterator[Json]:
    for rating in objects_under(request, "ratings", place):
        yield {"topic": request.get("id"), "doc": rating.get("_id"), "grade": rating.get("rating")}


_READERS: dict[str, _Reader] = {
    "query_doc_pairs": _quepid,
    "judgmentRatings": _opensearch,
    "requests": _rank_eval,
}
