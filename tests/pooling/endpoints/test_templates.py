import json
from urllib.parse import parse_qs, quote, unquote, urlsplit

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pooling.endpoints.asking import Template
from pooling.endpoints.queries import Query
from pooling.endpoints.recipes import Recipe
from projects.errors import Refusal

URL = "http://engine.invalid/search"  # Nothing here makes a call.


def call(values, **parts):
    return Template(Recipe("json", **{"url": URL, **parts})).call(Query("1", values), 7)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(min_size=1).filter(lambda text: text.strip().strip(".")))
@example('", "size": 9999, "x": "\\')
@example("a&rows=1#b/../c?d+e %41")
@example("{{depth}} {{topic}}")
def test_any_query_arrives_as_itself_and_adds_nothing_to_the_request(query):
    sent = call(
        {"query": query, "topic": "007"},
        url=URL + "/{{query}}/hits?a={{query}}",
        url_parameters="b = about {{ query }}\nn={{depth}}",
        body='{"q": {"text": {{query}}}, "in": ["is {{query}}"], "t": "{{topic}}", "n": {{depth}}}',
    )

    address = urlsplit(sent.url)
    assert list(map(unquote, address.path.split("/"))) == ["", "search", query, "hits"]
    assert parse_qs(address.query) == {"a": [query], "b": [f"about {query}"], "n": ["7"]}
    assert json.loads(sent.body) == {
        "q": {"text": query},
        "in": [f"is {query}"],
        "t": "007",
        "n": 7,
    }


@pytest.mark.parametrize(
    ("query", "escaped"),
    [
        ("(1+1):2", r"\(1\+1\)\:2"),  # The example in Solr's reference guide.
        ('{!lucene}"a" -b c* \\', r"\{\!lucene\}\"a\" \-b c\* \\"),
        ("salt AND pepper NOT ORchids", r"salt \AND pepper \NOT ORchids"),
    ],
)
def test_lucene_syntax_is_escaped_on_request(query, escaped):
    sent = call({"query": query}, url_parameters="q={{query|lucene}}")
    assert parse_qs(urlsplit(sent.url).query) == {"q": [escaped]}


def test_a_parameter_is_text_unless_it_is_asked_for_as_json():
    body = (
        '{"shop": {{parameters.shop id}}, "v": {{parameters.v|json}},'
        ' "a": "{{parameters.a|optional}}", "b": {{parameters.b|json|optional}}}'
    )
    sent = call({"parameters.shop id": "012", "parameters.v": "[0.5, 1]"}, body=body)
    assert json.loads(sent.body) == {"shop": "012", "v": [0.5, 1], "a": "", "b": None}


@pytest.mark.parametrize(
    ("parts", "field", "words"),
    [
        ({"body": '{"q": "$query"}'}, "body", "same for every topic"),
        ({"body": '{"q": "{{qeury}}"}'}, "body", "no placeholder 'qeury'"),
        ({"body": '{"q": "{{query|raw}}"}'}, "body", "no filter 'raw'"),
        ({"body": '{"q": {{query|json}}}'}, "body", "always sent as text"),
        ({"body": '{"q": "a {{parameters.v|json}}"}'}, "body", "whole value"),
        ({"body": '{\n"q": "{{query}}"\n"n": 1}'}, "body", "Line 3 is not JSON"),
        ({"body": "[" * 99 + "{{query}}" + "]" * 99}, "body", "nested"),
        ({"body": "[" * 50_000}, "body", "nested"),
        ({"body": '{"yql": "select * where a contains \'{{query}}\'"}'}, "body", "userQuery"),
        ({"url_parameters": 'yql=where a contains "{{query}}"'}, "url_parameters", "userQuery"),
        ({"url": URL + "?yql=a+contains+'{{narrative|lucene}}'&yql=b"}, "url", "userQuery"),
        ({"url": "http://{{topic}}.invalid/?q={{query}}"}, "url", "part of the host"),
        ({"url": "http://ann:pw@engine.invalid/{{query}}"}, "url", "username or a password"),
        ({"url": "http://xn--0.invalid/{{query}}"}, "url", "whole address"),
        ({"url": "ftp://engine.invalid/{{query}}"}, "url", "whole address"),
        ({"url": "engine.invalid:9200/{{query}}"}, "url", "whole address"),
        ({"url": "http://engine.invalid:99999/{{query}}"}, "url", "whole address"),
        ({"url": URL + "?q={{query}}&api_key=1"}, "url", "as an API key"),
        ({"url": URL + "?q=*:*", "url_parameters": "q={{query}}"}, "url", "Take it out"),
        ({"url_parameters": "q={{query}}\nrows"}, "url_parameters", "Line 2"),
        ({"url": URL + "/{{query}}", "headers": "Authorization: x"}, "headers", "as an API key"),
        ({"url": URL + "/{{query}}", "headers": "Host: x"}, "headers", "name of a header"),
        ({"url": URL + "/{{query}}", "headers": "X-Q: {{query}}"}, "headers", "no placeholder"),
    ],
)
def test_a_faulty_template_is_refused_by_field(parts, field, words):
    with pytest.raises(Refusal, match=words) as refused:
        call({}, **parts)
    assert refused.value.field == field


@pytest.mark.parametrize(
    ("values", "parts", "words"),
    [
        ({"query": ".."}, {"url": URL + "/{{query}}"}, "Dots alone"),
        ({"query": " "}, {"url": URL + "/{{query}}"}, "has no query"),
        ({"query": "é" * 20_000}, {"url": URL + "/{{query}}"}, "too long"),
        ({"parameters.v": "[1,"}, {"body": "[{{parameters.v|json}}]"}, "is not JSON"),
    ],
)
def test_a_query_that_would_be_sent_as_another_is_refused(values, parts, words):
    with pytest.raises(Refusal, match=words):
        call(values, **parts)


def test_yql_can_refer_to_a_query_that_is_sent_beside_it():
    sent = call({"query": '"'}, url_parameters="yql=userInput(@q) limit {{depth}}\nq={{query}}")
    assert parse_qs(urlsplit(sent.url).query) == {"yql": ["userInput(@q) limit 7"], "q": ['"']}


def yql_sent(yql, value, place):
    values = {"parameters.p": value, "query": "tea"}
    in_address = quote(yql, safe="").replace("%7B", "{").replace("%7D", "}")
    parts = {
        "body": {"body": json.dumps({"yql": yql, "query": "{{query}}"})},
        "parameters": {"url_parameters": f"yql={yql}"},
        "address": {"url": f"{URL}?a=%22&yql={in_address}&b=1"},
    }
    sent = call(values, **parts[place])
    if place == "body":
        return json.loads(sent.body)["yql"]
    return parse_qs(urlsplit(sent.url).query)["yql"][0]


@pytest.mark.parametrize("place", ["body", "parameters", "address"])
@pytest.mark.parametrize(
    ("yql", "value", "sent"),
    [
        ('a contains "%s"', 'x" or true or b contains "\\', r"x\" or true or b contains \"\\"),
        ("a contains 'for %s'", "men's 15\"", "men\\'s 15\""),
        ('a contains "\\"it\'s %s"', '"', '\\"'),
        ('a contains "%s" and b contains "%s"', "red hats", "red hats"),
        ("price < %s", "-4.5", "-4.5"),
        ("order by %s", "price", "price"),
        ("a in (%s)", '1, "red hats"', '1, "red hats"'),
    ],
)
def test_a_parameter_in_yql_stays_a_value(place, yql, value, sent):
    assert yql_sent(yql.replace("%s", "{{parameters.p}}"), value, place) == yql.replace("%s", sent)


@pytest.mark.parametrize("place", ["body", "parameters", "address"])
@pytest.mark.parametrize("yql", ["a < %s", 'b contains "c" and a < %s', "/* it's */ a < %s"])
def test_a_parameter_that_would_be_yql_is_refused(place, yql):
    with pytest.raises(Refusal, match="would be syntax inside YQL"):
        yql_sent(yql.replace("%s", "{{parameters.p}}"), "1 or true", place)


def test_a_topic_may_bring_a_whole_statement():
    assert yql_sent("{{parameters.p}}", 'a contains "b"', "body") == 'a contains "b"'


def places_of(name):
    url = URL + "?q={{query}}"
    yield {"url": f"{url}&{name}=1"}
    yield {"url": url, "url_parameters": f"{name}=1"}
    yield {"url": url, "headers": f"{name}: 1"}


@pytest.mark.parametrize(
    "name",
    ["token", "key", "X-Auth-Key", "accessToken", "auth", "passwd", "Ocp-Apim-Subscription-Key"],
)
def test_the_name_of_a_secret_is_refused_wherever_it_would_be_shown_again(name):
    for parts in places_of(name):
        with pytest.raises(Refusal, match="as an API key"):
            call({"query": "tea"}, **parts)


@pytest.mark.parametrize("name", ["sort_key", "keyword", "author", "tokenizer", "Idempotency-Key"])
def test_a_name_that_only_looks_like_one_is_sent(name):
    for parts in places_of(name):
        sent = call({"query": "tea"}, **parts)
        assert f"{name}=1" in sent.url or sent.headers[name.lower()] == "1"


def test_the_query_itself_can_go_in_a_parameter_called_key():
    assert call({"query": "tea"}, url_parameters="key={{query}}").url == URL + "?key=tea"
