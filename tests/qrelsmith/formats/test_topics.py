import gzip

import pytest

from qrelsmith import read_topics
from qrelsmith.formats import topics as topics_module
from qrelsmith.formats.topics import parse_topics
from tests.qrelsmith.files import as_file, parquet, question, refusal, workbook

TWO_TOPICS = {
    "bare": "001\ttide tables\n1\tcafé hours\n",
    "header": "qid\tquery\n001\ttide tables\n1\tcafé hours\n",
    "reordered": "Query\tRemarks\tTopic ID\ntide tables\tok\t001\ncafé hours\t\t1\n",
    "padded": "\n\t\n 001 \t tide tables\t\t\n\t\t\n1\tcafé hours \t\t\n",
    "quoted": '"id"\t"query"\n"001"\t"tide tables"\n"1"\t"café hours"\n',
    "titled": "Harbour topics\t\n# by\tus\n\nid\tquery\n001\ttide tables\n1\tcafé hours\n",
    "concatenated": "id\tquery\n001\ttide tables\nid\tquery\n001\ttide tables\n1\tcafé hours\n",
    "json": '{"_id": "001", "text": "tide tables"}\n\n{"id": 1, "title": "caf\\u00e9 hours"}\n',
    "trec": "<top><num> Number: 001 <title> Topic: tide\n tables\n"
    "<TOP><NUM>1</NUM><EN-title>caf&#233; hours</EN-title></TOP>",
    "xml": '<?xml version="1.0"?>\n<topics><top lang="en"><num>001</num>'
    "<title><![CDATA[tide tables]]></title></top>\n<!-- <top><num>9<title>old</top> -->\n"
    "<top><num>1</num><title>café hours</title></top></topics>",
    "csv": "id,query\n001,tide tables\n1,café hours\n",
    "csv without header": "001,tide tables\n1,café hours\n",
    "excel": "\ufeffsep=;\r\nQUERY;Id\r\ntide tables;001\r\n;\r\ncafé hours;1\r\n",
    "titled csv": '"Best" topics, 2nd try\n\nid,query\n001,tide tables\n1,café hours\n',
    "colons": "001:tide tables\n1:café hours\n",
    "array": '[{"id": "001", "query": "tide tables"},\n {"id": 1, "query": "café hours"}]',
    "by id": '{\n"001": "tide tables",\n"1": "café hours"\n}',
    "web": '<!DOCTYPE t [<!ELEMENT topic (query)>]><t><topic number="001"><query>tide tables'
    "</query><subtopic number=\"9\">a</subtopic></topic><topic number='1'>\n"
    "<query>caf&eacute; <b>hours</b></query><narrative/></topic></t>",
    "ntcir": "<queries><query><qid>001</qid><content>tide tables</content></query>"
    "<query><qid>1</qid><content>café hours</content></query></queries>",
    "xlsx": workbook(a=[["Ours"], [], ["Query", "ID"], ["tide tables", "001"], ["café hours", 1]]),
    "parquet": gzip.compress(parquet({"qid": ["001", "1"], "text": ["tide tables", "café hours"]})),
}


@pytest.mark.parametrize("shape", TWO_TOPICS)
def test_every_shape_gives_the_same_topics(shape):
    assert read_topics(as_file(TWO_TOPICS[shape])).rows() == [
        ("001", "tide tables", "", ""),
        ("1", "café hours", "", ""),
    ]


def test_classic_fields_lose_their_labels_and_keep_their_text():
    text = (
        "<top>\n<num> Number: 7\n<dom> Domain: Web\n<title> R&D on <div> &copy\n"
        "<desc> Description:\nTwo\nlines.\n<narr> Narrative\nNarrative poems count.\n"
        "<con> Concepts\n</top>\n"
    )

    assert read_topics(as_file(text)).rows() == [
        ("7", "R&D on <div> &copy", "Two lines.", "Narrative poems count.")
    ]


def test_a_topic_with_only_a_description_is_searched_by_it():
    topics = read_topics(as_file("<top><num>7<desc>Why tides?</top>"))

    assert topics.rows() == [("7", "Why tides?", "Why tides?", "")]


def test_a_row_may_end_before_its_description():
    topics = read_topics(as_file("id\tquery\tdesc\n1\ttides\tWhen?\n2\tfees\n"))

    assert topics["description"].to_list() == ["When?", ""]


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ('1\t"neap tide"\n2\tfees\n', ['"neap tide"', "fees"]),
        ('1\t"neap" tide\n2\t12" pipe\n', ['"neap" tide', '12" pipe']),
        ('1\t"""neap"" tide"\n2\t"two\nlines"\n', ['"neap" tide', "two\nlines"]),
        ('1\t"fees, harbour"\n2\ttides\n', ["fees, harbour", "tides"]),
    ],
)
def test_a_spreadsheets_quotes_are_removed_and_the_texts_own_are_kept(text, queries):
    assert read_topics(as_file(text))["query"].to_list() == queries


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n", "f: the topics file is empty"),
        ("id\tquery\n", "f: the topics file is empty but for its header"),
        ("1\ttides\n1\tfees\n", "f, line 2: topic '1' is also on line 1, with other text"),
        ("1\ttides\n2\t\n", "f, line 2: topic '2' has no query"),
        ("1\ttides\n2\tfees\tmore\n", "f, line 2: 2 columns expected, as on line 1, but found 3"),
        ("1\ttides\tnavigational\n", "f, line 1: there are 3 columns, and nothing says which"),
        ("Nr\tAnfrage\n1\ta\n2\tb\n3\tc\n", "f, line 1: 'Nr' stands above numbers"),
        ("1\ttides\nid\tquery\n2\tfees\n", "f, line 1: this row is above the header on line 2"),
        ("id\tnotes\n1\tok\n", "f, line 1: the header has no query"),
        ("Nr,query\n1,tides\n2,fees\n", "f, line 2: 'Nr' may hold the topics' ids"),
        ("tides\t120\nfees\t98\n", "f, line 1: there are 2 columns, and nothing says which"),
        ("tides,nav\nfees,info\n", "f, line 1: 'tides' may be an id, a column's name or the"),
        ('// ours\n{"id": 1, "query": "a"}', "f, line 1: JSON or markup starts on line 2"),
        ("Our topics\n\n<top><num>1<title>a", "f, line 1: JSON or markup starts on line 3"),
        ("1 Q0 a 1 2.5 s\n1 Q0 b 2 1 s\n", "f, line 1: this looks like a run or qrels"),
        ("1 0 a 1\n", "f, line 1: this looks like a run or qrels"),
        ("1 tides\n2 fees\n", "f, line 1: the numbers that start the lines may be ids"),
        ("sql\nquery\njoin\n", "f, line 1: this row is above the header on line 2"),
        ("1.23457E+15\ttides\n", "f, line 1: the id '1.23457E+15' is what a spreadsheet left"),
        ("id\tquery\tquery\n1\ta\tb\n", "f, line 1: the header gives two columns the same name"),
        ("#1\ttides\n", "f, line 1: the topic id '#1' starts with #"),
        ('1\t"tides\n2\tfees"\n', "f, line 1: a quote opens here and closes on a later line"),
        ('[{"id": "1"}]', "f, line 1: the object has no query"),
        ('{"id": 1.0, "query": "a"}', "f, line 1: the id is neither text nor an integer"),
        ('{"id": "1", "qid": "2", "query": "a"}', "f, line 1: 'id' and 'qid' differ"),
        ("<html></html>", "f, line 1: this is XML or SGML with no <top>"),
        ('<topic number="1"><query>a</query>', "f, line 1: this <topic> is never closed"),
        ("<top><num>1<title>a\n<num>2<title>b", "f, line 2: a <top> is missing before this <num>"),
        ("<top><num>1<title>a\n<!-- <top><num>2", "f, line 2: a comment or CDATA section is never"),
    ],
)
def test_a_bad_or_ambiguous_file_is_refused(text, message):
    assert refusal(read_topics, text).startswith(message)


@pytest.mark.parametrize(
    "queries",
    [
        ["tides"],
        ["paris, france", "rome, italy"],
        ["12:30 train", "16:9 monitor", "3:10 to yuma"],
        ['"neap tide"', '12" pipe', "site:example.org", "#tides", "title", "a,b", "c; d"],
        ['"neap tide"', "fees"],
        ["1,000 piece puzzle"],
        ["2001: a space odyssey"],
        ["covid-19: signs", "covid-19: tests"],
        ["[urgent] printer", "<div> tag"],
    ],
)
def test_a_pasted_line_is_a_query_whatever_it_holds(queries):
    assert read_topics(as_file("\r\n\r\n".join(queries)))["query"].to_list() == queries


@pytest.mark.parametrize(
    "content",
    [
        "tide tables\ncafé, hours\n",
        "cafe\u0301,  hours\ntide tables\ntide  tables\n",
        'Query\n"café, hours"\ntide tables\n',
        'Our queries\nquery;count\ntide tables;120\n"café, hours";98\n',
        ',query\n0,tide tables\n1,"café, hours"\n',
        '["tide tables", "café, hours"]',
        '{"name": "n", "querySetQueries": [{"queryText": "tide tables"}, '
        '{"queryText": "café, hours"}]}',
        pytest.param(workbook(a=[["tide tables"], ["café, hours"]]), id="xlsx"),
    ],
)
def test_a_query_gets_the_same_id_in_any_file_and_order(content):
    parsed = parse_topics(as_file(content))

    # From `printf 'tide tables' | sha256sum`.
    expected = {"q7eeb159f81fd": "tide tables", "qa917b936fb00": "café, hours"}
    assert dict(parsed.frame.select("id", "query").rows()) == expected
    assert sorted(parsed.generated) == sorted(expected)
    assert "for 2 topics" in parsed.notes[0]


def test_only_the_missing_ids_are_made_up():
    parsed = parse_topics(as_file("id,query\n7,fees\n,tide tables\n"))

    assert parsed.frame["id"].to_list() == ["7", *parsed.generated] == ["7", "q7eeb159f81fd"]


def test_a_numbered_list_gives_its_numbers_as_ids():
    assert read_topics(as_file("1. tides\n2. fees\n"))["id", "query"].rows() == [
        ("1", "tides"),
        ("2", "fees"),
    ]


def test_numbers_that_may_be_ids_are_read_either_way_on_request():
    text = "2020 olympics\n4 seasons\n"
    guess = question(read_topics, text)["guess"]

    assert read_topics(as_file(text), **guess).row(1)[:2] == ("4", "seasons")
    assert read_topics(as_file(text), columns={"query": 3})["query"][1] == "4 seasons"


def test_a_column_of_worded_topics_is_offered_as_the_queries():
    text = "Topic,Description\ntide tables,When?\n"

    topics = read_topics(as_file(text), **question(read_topics, text)["guess"])

    assert topics["query", "description"].rows() == [("tide tables", "When?")]


def test_other_columns_become_tags_by_their_names_or_else_parameters():
    parsed = parse_topics(
        as_file(
            '{"id": 1, "query": "a", "Language": "de", "tags": "head", "tag: device": "phone", '
            '"split": "test", "store": 7, "in stock": true, "filter": {"a": 1}}\n'
            '{"id": 2, "query": "b", "store": null}'
        )
    )

    assert parsed.traits.frame["topic", "segments", "split"].rows() == [
        ("1", ["device=phone", "head", "language=de"], "test"),
        ("2", [], None),
    ]
    assert parsed.parameters == {"1": {"Language": "de", "store": "7", "in stock": "true"}}
    assert parsed.unread == ["filter"]
    assert [note.split(":")[0] for note in parsed.notes] == [
        "Read as tags or other traits",
        "Kept as parameters for endpoints",
        "Not read",
    ]


def test_topics_on_one_line_of_json_keep_their_own_dates():
    text = '[{"query": "a", "date": "2024-01-31"}, {"query": "b", "date": "2025-06-01"}]'

    assert [day.year for day in parse_topics(as_file(text)).traits.frame["date"]] == [2024, 2025]


def test_one_query_with_two_sets_of_parameters_needs_ids():
    message = refusal(parse_topics, "query,store\nshoes,a\nshoes,b\n")

    assert message.startswith("f, line 3: ")
    assert "give each row an id of its own" in message


def test_ids_and_queries_are_mapped_once():
    mapping = {"4": "3", "3": "2", "fees": "9"}

    topics = read_topics(as_file("id,query\n3,a\n4,b\n,fees\n"), topic_ids=mapping)

    assert topics["id"].to_list() == ["2", "3", "9"]


def test_too_many_topics_are_refused(monkeypatch):
    monkeypatch.setattr(topics_module, "MAX_TOPICS", 2)

    assert "line 3: there are more topics than the limit of 2" in refusal(read_topics, "a\nb\nc")
