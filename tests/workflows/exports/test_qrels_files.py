import io
import json

import pytest

from qrelsmith import read_qrels
from tests.campaign import body_of, upload
from tests.judging.steps import page, upload_qrels
from tests.workflows.exports.conftest import GRADES, downloads_on_the_trail, fetch, sealed_reader

OPTIONS = {"rank-eval": {"index": "shop"}}
FORMATS = ["trec", "beir", "csv", "parquet", "quepid", "opensearch", "rank-eval"]
IDS = {'tide "tables"': "007", "thé vert": "7"}


def ask(person, format, name="v1", **options):
    options = OPTIONS.get(format, {}) | options
    return person.get(f"projects/trial/releases/{name}/export/", format=format, **options)


def grades_in(answer):
    qrels = read_qrels(io.BytesIO(body_of(answer)), topic_ids=IDS)
    return {(topic, doc): grade for topic, doc, grade in qrels.rows()}


def as_json(person, format, name="v1", **options):
    return json.loads(body_of(ask(person, format, name, **options)))


def test_every_format_holds_what_its_taker_may_have_and_goes_on_the_trail(shop):
    reader = sealed_reader(shop)

    for format in FORMATS:
        whole, part = ask(shop.owner, format), ask(reader, format)

        assert (grades_in(whole), grades_in(part)) == (GRADES, {("7", "=a"): 2})
        assert ("Qrelsmith-Partial" in whole, part["Qrelsmith-Partial"]) == (False, "true")
        assert "trial-v1-dev-only-" in part["Content-Disposition"]
        assert downloads_on_the_trail(shop)[0] == {"release": "v1", "part": f"qrels as {format}"}
    offered = json.loads(fetch(reader, "releases/v1/formats/"))["results"]
    assert {each["format"]: each["lines"] for each in offered} == dict.fromkeys(FORMATS, 1)


def test_a_quepid_book_has_the_scale_the_need_and_the_judged_text(shop):
    shop.do("documents/", file=upload("1e3\tnew words\n"))

    book, bare = as_json(shop.owner, "quepid"), as_json(shop.owner, "quepid", text="false")

    assert (book["scale"], book["scale_with_labels"]["1"]) == ([0, 1, 2, 3], "Related")
    assert book["query_doc_pairs"][0] == {
        "query_text": 'tide "tables"',
        "doc_id": "1e3",
        "position": None,
        "document_fields": {"title": "Tides", "text": "Low\tat noon.\nHigh at six.", "price": 4},
        "information_need": "When is low tide?",
        "notes": None,
        "options": {"topic_id": "007"},
        "judgements": [{"rating": 3.0, "unrateable": False, "judge_later": False}],
    }
    assert [pair["document_fields"] for pair in bare["query_doc_pairs"]] == [None] * 3


def test_what_a_format_cannot_hold_is_left_out_and_said(shop):
    shop.do("topics/", file=upload(f"8\tthé vert\nlong\t{'word ' * 410}\n"))
    lines = ["7 0 a 1", "7 0 b -2", "8 0 a 3", "8 0 c 3", "long 0 a 41", "stranger 0 -a 1"]
    upload_qrels(shop, "given", "\n".join(lines))

    offered = {each["format"]: each for each in shop.get("releases/given/formats/")["results"]}

    lost = {"quepid": 5, "opensearch": 4, "rank-eval": 2}
    for format in FORMATS:
        header = ask(shop.owner, format, "given")["Qrelsmith-Left-Out"]
        assert offered[format]["left_out"] == int(header) == lost.get(format, 0)
    assert offered["quepid"]["notes"] == [
        "Left out for a negative grade: 1 line.",
        "Left out for having the query of an earlier topic: 1 topic (8).",
        "Left out for a query of more than 2,048 characters: 1 topic (long).",
        "Left out for having no query: 1 topic (stranger).",
    ]
    assert "above 40" in offered["opensearch"]["notes"][-1]
    assert "in 1 line" in offered["csv"]["notes"][0]
    assert as_json(shop.owner, "opensearch", "given")["judgmentRatings"][0] == {
        "query": "thé vert",
        "ratings": [{"docId": "a", "rating": "1.000"}],
    }
    shown = shop.owner.browser().get(page(shop, "releases/given/formats/")).text
    assert offered["quepid"]["notes"][1] in shown


def test_a_file_that_would_be_empty_is_refused_with_the_cause(shop):
    upload_qrels(shop, "given", "stranger 0 a 1\n")

    answer = ask(shop.owner, "quepid", "given")

    assert (answer.status_code, "no query" in answer.json()["detail"]) == (409, True)


def test_rank_eval_requests_search_the_named_fields_by_default_for_ndcg(shop):
    body = as_json(shop.owner, "rank-eval", query_fields="title^2, body")

    assert body["metric"] == {"dcg": {"k": 10, "normalize": True}}
    assert body["requests"][1] == {
        "id": "7",
        "request": {"query": {"multi_match": {"query": "thé vert", "fields": ["title^2", "body"]}}},
        "ratings": [{"_index": "shop", "_id": "=a", "rating": 2}],
    }


@pytest.mark.parametrize(
    ("metric", "own"),
    [
        ("precision", {"relevant_rating_threshold": 2}),
        ("expected_reciprocal_rank", {"maximum_relevance": 3}),
    ],
)
def test_the_form_takes_a_template_which_gets_each_query_as_a_parameter(shop, metric, own):
    template = {"query": {"match": {"body": "{{query}}"}}}
    form = {"action": "rank-eval", "index": "shop", "template": json.dumps(template)}
    form |= {"metric": metric, "k": 5, "relevant_from": 2}

    body = json.loads(body_of(shop.owner.browser().post(page(shop, "releases/v1/formats/"), form)))

    assert body["metric"] == {metric: {"k": 5, **own}}
    assert body["templates"] == [{"id": "search", "template": {"source": template}}]
    assert body["requests"][0]["template_id"] == "search"
    assert body["requests"][0]["params"] == {"query": 'tide "tables"'}


@pytest.mark.parametrize(
    ("format", "options", "told"),
    [
        ("xml", {}, "Choose a format"),
        ("csv", {"index": "shop"}, "no parameter"),
        ("rank-eval", {"index": ""}, "index"),
        ("rank-eval", {"index": "shop-*"}, "wildcard"),
        ("rank-eval", {"template": '{"q": {{query}}}'}, "not JSON"),
        ("rank-eval", {"template": "[" * 9000}, "not JSON"),
        ("rank-eval", {"template": '{"q": "{{{query}}}"}'}, "no other placeholder"),
        ("rank-eval", {"template": '{"q": "{{query}} {{brand}}"}'}, "no other placeholder"),
        ("rank-eval", {"template": '{"q": "{{query}}"}', "query_fields": "a"}, "not both"),
    ],
)
def test_options_that_would_not_work_are_refused(shop, format, options, told):
    answer = ask(shop.owner, format, **options)

    assert answer.status_code == 400
    assert told in answer.json()["detail"]
