"""The replies here are rebuilt from each engine's documentation."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pooling.endpoints.reading import Reader
from pooling.endpoints.recipes import PRESETS
from pooling.endpoints.scores import in_engine_order
from projects.errors import Refusal
from projects.outgoing.calls import CallFailed, Reply


def elastic(*hits, **more):
    shards = {"total": 2, "successful": 2, "skipped": 0, "failed": 0}
    found = {"total": {"value": len(hits), "relation": "eq"}, "hits": hits}
    return {"took": 3, "timed_out": False, "_shards": shards, "hits": found, **more}


def solr(*docs, **header):
    response = {"numFound": len(docs), "start": 0, "docs": docs}
    return {"responseHeader": {"status": 0, "QTime": 1, **header}, "response": response}


def vespa(*children, **more):
    root = {"id": "toplevel", "relevance": 1.0, "fields": {"totalCount": len(children)}}
    root |= {"coverage": {"coverage": 100, "full": True}, **more}
    return {"root": root | ({"children": children} if children else {})}


def read(engine, reply, status=200, depth=10, **paths):
    body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
    answer = Reader(replace(PRESETS[engine], **paths)).read(Reply(status, {}, body, 1), depth)
    return [(*hit.document[:3], hit.score) for hit in answer.hits]


def test_the_elasticsearch_preset(live):
    hit = {"_index": "shop", "_id": "007", "_score": 1.5}
    live.engine.answer = elastic(hit | {"_source": {"title": "Tea", "body": "Green", "price": 3}})

    tried = live.attempt(engine="elasticsearch", fields_path="{price: _source.price, no: none}")

    assert live.engine.requests[0].json == {"query": {"multi_match": {"query": "tea"}}, "size": 10}
    assert tried["hits"] == [
        {"id": "007", "score": 1.5, "title": "Tea", "text": "Green", "extra_fields": {"price": 3}}
    ]


def test_the_solr_preset_asks_for_scores_escapes_syntax_and_joins_multiple_values(live):
    live.engine.answer = solr({"id": ["a"], "title": ["T"], "content": ["One", "Two"], "score": 2})

    [hit] = live.attempt(engine="solr", query='c++: "how"')["hits"]

    [request] = live.engine.requests
    assert (request.method, request.parameters["q"]) == ("GET", [r"c\+\+\: \"how\""])
    assert (request.parameters["fl"], request.parameters["rows"]) == (["*,score"], ["10"])
    assert (hit["id"], hit["title"], hit["text"], hit["score"]) == ("a", "T", "One\nTwo", 2)


def test_the_vespa_preset_keeps_the_query_out_of_yql_and_reads_the_id_from_fields(live):
    hit = {"id": "index:shop/0/c4ca42", "relevance": "-Infinity", "fields": {"id": 12, "text": "x"}}
    live.engine.answer = vespa(hit)

    [hit] = live.attempt(engine="vespa")["hits"]

    sent = live.engine.requests[0].json
    assert (sent["query"], sent["hits"], "tea" in sent["yql"]) == ("tea", 10, False)
    assert (hit["id"], hit["score"], hit["title"]) == ("12", None, "")


def test_a_request_of_ones_own_takes_the_place_of_the_presets(live):
    live.engine.answer = [{"doc": "a"}]

    tried = live.attempt(url=live.engine.url + "?q={{query}}", hits_path="@", id_path="doc")

    assert (live.engine.requests[0].method, tried["hits"][0]["id"]) == ("GET", "a")


@pytest.mark.parametrize(
    ("engine", "reply"),
    [
        ("opensearch", elastic(_clusters={"total": 2, "skipped": 0, "failed": 0})),
        ("solr", solr()),
        ("vespa", vespa()),
        ("json", {"results": [], "error": None, "errors": []}),
    ],
)
def test_a_search_that_found_nothing_is_no_failure(engine, reply):
    assert read(engine, reply) == []


SHARD = {"failed": 1, "failures": [{"shard": 0, "reason": {"type": "x", "reason": "disk gone"}}]}
CAUSE = {"reason": "all shards failed", "root_cause": [{"reason": "Result window is too large"}]}
LIMIT = {"code": 3, "summary": "Illegal query", "message": "401 hits requested"}


@pytest.mark.parametrize(
    ("engine", "status", "reply", "words"),
    [
        ("elasticsearch", 200, elastic({"_id": "a"}, timed_out=True), "partial.*timed out"),
        ("elasticsearch", 200, elastic({"_id": "a"}, _shards=SHARD), "partial.*disk gone"),
        ("elasticsearch", 200, elastic(_clusters={"total": 2, "skipped": 1}), "partial.*clusters"),
        ("elasticsearch", 400, {"error": CAUSE, "status": 400}, "400: “Result window"),
        ("solr", 200, solr({"id": "a"}, partialResults=True), "partial"),
        ("solr", 400, {"error": {"msg": "undefined field x", "code": 400}}, "undefined field x"),
        ("solr", 200, solr({"id": ["a", "b"]}), "not one id"),
        ("solr", 200, solr({"key": "a"}), "hit 1, the path to the id finds nothing"),
        ("vespa", 200, vespa(errors=[{"code": 12, "summary": "Timed out"}]), "partial.*Timed out"),
        ("vespa", 200, vespa(coverage={"full": False, "degraded": {"timeout": True}}), "partial"),
        ("vespa", 400, vespa(errors=[LIMIT]), "401 hits requested"),
        ("vespa", 200, vespa({"id": "index:shop/0/c4ca42", "fields": {}}), "internal id"),
        ("vespa", 200, {"status": "up"}, "finds no list"),
        ("json", 200, {"hits": []}, "finds no list"),
        ("json", 200, {"results": [], "error": "index is loading"}, "index is loading"),
        ("json", 200, {"results": [{"id": "a b"}]}, "white space"),
        ("json", 200, {"results": [{"id": "a\0"}]}, "not text"),
        ("json", 200, {"results": [{"id": 1.0}]}, "not one id"),
        ("json", 200, {"results": [{"id": "a", "text": {"en": "x"}}]}, "an object, not text"),
        ("json", 200, b"<html>Sign in</html>", "not JSON"),
        ("json", 200, b'{"results": [{"id": "caf\xe9"}]}', "not JSON"),
        ("json", 200, b"[" * 100 + b"]" * 100, "nested"),
        ("json", 204, b"", "not JSON"),
    ],
)
def test_what_is_not_a_whole_ranking_is_a_failure_with_its_cause(engine, status, reply, words):
    with pytest.raises(CallFailed, match=words):
        read(engine, reply, status)


def test_a_repeated_id_keeps_its_best_place_and_the_list_is_cut_at_the_depth():
    reply = {"results": [{"id": id, "score": "0.5"} for id in ("a", "b", "a", "c", "d")]}
    assert read("json", reply, depth=3) == [(id, "", "", 0.5) for id in "abc"]


def test_what_no_database_can_hold_is_marked():
    reply = rb'{"results": [{"id": 1, "score": NaN, "text": "a\u0000b\ud800"}]}'
    assert read("json", reply) == [("1", "", "a\ufffdb\ufffd", None)]


GROWING = ["[@,@]", "to_string([@])", "merge({a:@},{b:@})", "[*].`[1,1]`[]", "join('',[@,@])"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("join('-', [tags[0], to_string(id)])", "b-7"),
        ("not_null(missing, sort(tags))", "a\nb"),
        ("map(&to_string(@), [id])", "7"),
    ],
)
def test_a_path_can_call_functions(path, text):
    reply = {"results": [{"id": 7, "tags": ["b", "a"]}]}
    assert read("json", reply, text_path=path) == [("7", "", text, None)]


@pytest.mark.parametrize(
    "path",
    [
        *("hits.", "$.hits[*]", "(" * 400, "join(text, tags)", "repeat(@)", "id || keys()"),
        *(f"{step}|" * 8 + "@" for step in GROWING),
        "map(&[@,@], " * 8 + "@" + ")[]" * 8,
    ],
)
def test_a_faulty_path_is_refused_by_field(path):
    with pytest.raises(Refusal) as refused:
        read("json", {}, text_path=path)
    assert refused.value.field == "text_path"


KEYS = "error errors root children hits _id id score text fields _shards failed _clusters response"
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(ANY_JSON)
def test_any_reply_gives_hits_with_ids_or_a_failure(value):
    shapes = (value, elastic(value), solr(value), vespa(value), {"results": [value]})
    for engine, reply in zip(PRESETS, shapes, strict=True):
        try:
            ids = [hit[0] for hit in read(engine, reply)]
        except CallFailed:
            continue
        assert all(id and id.split() == [id] for id in ids)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.none() | st.floats(allow_nan=False) | st.sampled_from([0.0, 1.0])), st.booleans()
)
def test_scores_fall_strictly_even_in_single_precision(scores, in_order):
    if in_order:
        scores = sorted((score for score in scores if score is not None), reverse=True)
    single = np.array(in_engine_order(scores), np.float32)
    assert len(single) == len(scores)
    assert np.isfinite(single).all()
    assert (single[1:] < single[:-1]).all()


def test_scores_are_kept_but_for_the_least_step_in_a_tie():
    assert in_engine_order([3.25, 1.0, 1.0, 0.1]) == [3.25, 1.0, 1 - 2**-24, 0.1]
