"""Qrels as the JSON of Quepid, OpenSearch and Elasticsearch, which cannot hold every line."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import polars as pl

from qrelsmith.wording import count_of, some_of

Json = dict[str, Any]

METRICS = ("dcg", "precision", "recall", "mean_reciprocal_rank", "expected_reciprocal_rank")
QUEPID_LONGEST_QUERY = 2048
OPENSEARCH_HIGHEST_RATING = 40
_OPENSEARCH_LONGEST_NAME = 50
_ENCODER = json.JSONEncoder(ensure_ascii=False)


class Fitted(NamedTuple):
    qrels: pl.DataFrame
    notes: list[str]
    """What was left out, and why."""


def fit_qrels(
    qrels: pl.DataFrame, queries: Mapping[str, str], *, by_query: bool, longest: int | None = None
) -> Fitted:
    """These tools need each topic's query, and would take a negative grade for a rating.

    Where the query is the key, merging two topics would mix two needs, so the first one stays.
    """
    graded = qrels.filter(pl.col("grade") >= 0)
    negative = count_of(qrels.height - graded.height, "line")
    notes = [f"Left out for a negative grade: {negative}."] * (graded.height < qrels.height)
    first: dict[str, str] = {}
    lost: dict[str, list[str]] = {}
    for topic in graded["topic"].unique().sort():
        query = queries.get(topic, "")
        if not query.strip():
            lost.setdefault("having no query", []).append(topic)
        elif longest and len(query) > longest:
            lost.setdefault(f"a query of more than {longest:,} characters", []).append(topic)
        elif by_query and first.setdefault(query, topic) != topic:
            lost.setdefault("having the query of an earlier topic", []).append(topic)
    for why, topics in lost.items():
        notes.append(f"Left out for {why}: {count_of(len(topics), 'topic')} ({some_of(topics)}).")
        graded = graded.filter(~pl.col("topic").is_in(topics))
    return Fitted(graded, notes)


def quepid_book(name: str, scale: Mapping[int, str], pairs: Iterable[Json]) -> Iterator[bytes]:
    """`scale` has each grade's name, or "". `pairs` come from `quepid_pair`."""
    book = {
        "name": name,
        "show_rank": False,
        "support_implicit_judgements": False,
        "scale": sorted(scale),
        "scale_with_labels": {str(grade): scale[grade] or str(grade) for grade in sorted(scale)},
    }
    return _with_list(book, "query_doc_pairs", pairs)


def quepid_pair(topic: Mapping[str, Any], doc: str, grade: int, fields: Json) -> Json:
    """The judgement is anonymous, because Quepid refuses a book with an unknown e-mail address."""
    return {
        "query_text": topic["query"],
        "doc_id": doc,
        "position": None,
        # Quepid drops a pair whose fields are an empty object.
        "document_fields": fields or None,
        "information_need": topic["description"] or None,
        "notes": topic["narrative"] or None,
        "options": {"topic_id": topic["id"]},
        "judgements": [{"rating": float(grade), "unrateable": False, "judge_later": False}],
    }


def opensearch_judgments(
    name: str, qrels: pl.DataFrame, queries: Mapping[str, str]
) -> Iterator[bytes]:
    """The body of `PUT _plugins/_search_relevance/judgments`, whose ratings are strings."""
    head = {
        "name": name[:_OPENSEARCH_LONGEST_NAME],
        "description": f"The qrels of {name}",
        "type": "IMPORT_JUDGMENT",
    }
    entries = (
        {
            "query": queries[topic],
            "ratings": [{"docId": doc, "rating": f"{grade}.000"} for _, doc, grade in lines],
        }
        for topic, lines in _by_topic(qrels)
    )
    return _with_list(head, "judgmentRatings", entries)


def rank_eval_metric(name: str, *, k: int, relevant_from: int, highest_grade: int) -> Json:
    own: dict[str, Json] = {
        "dcg": {"normalize": True},
        "expected_reciprocal_rank": {"maximum_relevance": highest_grade},
    }
    return {name: {"k": k, **own.get(name, {"relevant_rating_threshold": relevant_from})}}


def rank_eval_requests(
    qrels: pl.DataFrame,
    queries: Mapping[str, str],
    *,
    index: str,
    metric: Json,
    fields: list[str],
    template: Json | None = None,
) -> Iterator[bytes]:
    """The body of `POST /{index}/_rank_eval`. The engine fills a template's `{{query}}` itself."""
    head: Json = {"metric": metric}
    if template:
        head["templates"] = [{"id": "search", "template": {"source": template}}]

    def search(query: str) -> Json:
        if template:
            return {"template_id": "search", "params": {"query": query}}
        # With no fields, the engine searches the index's default ones.
        match = {"query": query, "fields": fields} if fields else {"query": query}
        return {"request": {"query": {"multi_match": match}}}

    requests = (
        {
            "id": topic,
            **search(queries[topic]),
            "ratings": [{"_index": index, "_id": doc, "rating": grade} for _, doc, grade in lines],
        }
        for topic, lines in _by_topic(qrels)
    )
    return _with_list(head, "requests", requests)


def as_json(value: object) -> bytes:
    # Half a surrogate pair, which UTF-8 cannot hold, becomes the escape that JSON has for it.
    return _ENCODER.encode(value).encode(errors="backslashreplace")


def _by_topic(qrels: pl.DataFrame) -> Iterator[tuple[str, Iterator[tuple[Any, ...]]]]:
    lines = qrels.select("topic", "doc", "grade").sort("topic", "doc")
    return groupby(lines.iter_rows(), itemgetter(0))


def _with_list(head: Json, key: str, entries: Iterable[Json]) -> Iterator[bytes]:
    """An object that ends in a long list, an entry a line."""
    yield as_json({**head, key: []}).removesuffix(b"]}")
    for place, entry in enumerate(entries):
        yield (b",\n" if place else b"\n") + as_json(entry)
    yield b"\n]}\n"
