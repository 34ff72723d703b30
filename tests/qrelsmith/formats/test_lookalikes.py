"""Files that look like another shape are read right, asked about or refused."""

import json

import pytest

from qrelsmith import read_documents, read_labels, read_qrels, read_run, read_topics
from qrelsmith.formats.labels import parse_labels
from qrelsmith.formats.qrels import parse_qrels
from qrelsmith.formats.topics import id_for_query, parse_topics
from tests.qrelsmith.files import as_file, question, refusal, workbook

TIDES = id_for_query("tide tables")
RESULT = {"from_name": "rel", "type": "rating", "value": {"rating": 1}}
TASK = {
    "data": {"query": "301", "doc": "a"},
    "annotations": [{"completed_by": 1, "result": [RESULT]}],
}


def topics(content, **said):
    return read_topics(as_file(content), **said)["id", "query"].rows()


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_labels, "query,docid,assessor,rel\n301,a,ann,1\n"),
        (read_labels, json.dumps([TASK])),
        (read_qrels, "query,q0,docid,rel\n301,0,a,1\n"),
        (read_qrels, '{"query": 301, "doc": "a", "grade": 1}'),
    ],
)
def test_queries_that_all_look_like_ids_are_asked_about(read, text):
    def topic(**said):
        return read(as_file(text), **said)["topic"].item()

    assert topic(**question(read, text)["guess"]) == topic(columns={"topic": "query"}) == "301"
    assert topic(columns={"query": "query"}) == id_for_query("301")


def test_one_query_in_words_shows_that_the_others_are_too():
    rows = "".join(f"{n},a,1\n" for n in range(30))

    assert read_qrels(as_file(f"query,doc,grade\n{rows}tide tables,a,1\n"))["topic"][-1] == TIDES


@pytest.mark.parametrize("read", [read_labels, read_qrels])
@pytest.mark.parametrize(
    "rest", ["reviewer,stars\nt,a,4,1", "clicks\nt,a,25", "Clicks\nt,a,2.0", "Ann,Bo\nt,a,2,1"]
)
def test_further_columns_are_not_taken_for_assessors_unasked(read, rest):
    assert "grade=0" in refusal(read, f"query,docid,{rest}\n")


def test_further_columns_are_assessors_or_a_grade_on_request():
    text = "query,docid,ann,bo\ntide tables,a,4,1\n"

    wide = read_labels(as_file(text), columns={"grade": 0})
    long = read_labels(as_file(text), columns={"assessor": 3, "grade": 4})

    assert wide.rows() == [(TIDES, "a", "ann", 4), (TIDES, "a", "bo", 1)]
    assert long.rows() == [(TIDES, "a", "4", 1)]


@pytest.mark.parametrize(
    "content",
    [
        "Title,My topics\nid,query\n1,a\n2,b\n",
        "Description\tFor the shop\nid\tquery\n1\ta\n2\tb\n",
        "Queries\n1\ta\n2\tb\n",
        "Queries\n1,a\n2,b\n",
        "Queries\n\n1. a\n2. b\n",
        "# comment\n1\ta\n2\tb\n",
        "# comment\n1:a\n2:b\n",
        pytest.param(workbook(a=[["Queries"], [1, "a"], [2, "b"]]), id="xlsx"),
    ],
)
def test_a_heading_is_neither_the_header_nor_a_topic(content):
    assert topics(content) == [("1", "a"), ("2", "b")]


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("Queries\n\nquery\na\nb\n", ["a", "b"]),
        ("Title,My topics\nquery,count\na,1\nb,2\n", ["a", "b"]),
        ("text,lang\na,de\nquery,en\n", ["a", "query"]),
        ("query\n# of moons\n1. FC Köln\n2. Liga\n", ["# of moons", "1. FC Köln", "2. Liga"]),
        ("Queries\na\tshoes\nb\that\n", ["shoes", "hat"]),
        ("mp3 player\nps5 games\n", ["mp3 player", "ps5 games"]),
        ("a\tshoes\nb\ttitle\nc\that\n", ["shoes", "title", "hat"]),
        ('{"id": "1", "query": "a", "topics": ["x", "y"]}', ["a"]),
        ('{"title": "Ours", "topics": [{"query": "x"}]}', ["x"]),
    ],
)
def test_the_queries_are_all_read_and_nothing_else(text, queries):
    assert [query for _, query in topics(text)] == queries


@pytest.mark.parametrize("line", ["q{}: ", "MB0{}; ", "q{}, ", "T-{} - "])
def test_ids_with_letters_that_count_from_one_leave_the_queries(line):
    text = f"{line.format(1)}tide tables\n{line.format(2)}fees\n"
    name = line.split("}")[0] + "}"

    assert topics(text) == [(name.format(1), "tide tables"), (name.format(2), "fees")]


@pytest.mark.parametrize("text", ["q7: a\n", "q7: a\nq8: b\n", "q7 a\nq9 b\n", "q7; a\nx1b; b\n"])
def test_other_ids_with_letters_are_asked_about(text):
    assert topics(text, **question(read_topics, text)["guess"])[0] == ("q7", "a")


@pytest.mark.parametrize(
    ("read", "text", "row"),
    [
        (read_topics, "Nr\tAnfrage\n1\ta\n", ("1", "a", "", "")),
        (read_documents, "asin\tproduct_title\nB07X\ta red hat\n", ("B07X", "", "a red hat", "{}")),
    ],
)
def test_an_unknown_header_is_asked_about(read, text, row):
    assert read(as_file(text), **question(read, text)["guess"]).rows() == [row]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1 12 1 0 1\n1 13 0 0 1\n", [("1", "12", 1), ("1", "13", 0)]),
        ("1 0 a 2 1\n1 0 b 0 1\n", [("1", "a", 2), ("1", "b", 0)]),
        ("1\t0\ta\t1\t0.5\n", [("1", "a", 1)]),
    ],
)
def test_five_columns_that_are_not_plainly_a_sample_are_asked_about(text, rows):
    assert read_qrels(as_file(text), **question(read_qrels, text)["guess"]).rows() == rows


def test_a_sample_that_was_judged_whole_is_read_on_request():
    qrels = read_qrels(as_file("1 0 a 1 2\n"), columns={"topic": 1, "doc": 3, "grade": 5})

    assert qrels.rows() == [("1", "a", 2)]


@pytest.mark.parametrize(
    ("inside", "title", "text"),
    [
        ("<TEXT>if a<b and c>d <F P=1>e</F><hr noshade></TEXT>", "", "if a<b and c>d e"),
        ("<TEXT>ask <ann@example.org></TEXT>", "", "ask <ann@example.org>"),
        ("<TEXT>x <!-- y > z<script>f()</script></TEXT>", "", "x <!-- y > z"),
        ("<TEXT>x <style>y</TEXT>", "", "x y"),
        ("<TEXT><![CDATA[<b>]]></TEXT>", "", "<b>"),
        ("<TITLE></TITLE><HEADLINE>H</HEADLINE><TEXT>x</TEXT>", "H", "x"),
        ("<TITLE>T</TITLE><HEADLINE>H</HEADLINE>x", "T", "H\n\nx"),
    ],
)
def test_what_only_looks_like_markup_stays_text(inside, title, text):
    documents = read_documents(as_file(f"<DOC><DOCNO>1</DOCNO>{inside}</DOC>"))

    assert documents["title", "text"].rows() == [(title, text)]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_topics, "id query\n1 tides\n2 fees\n", "numbers that start the lines may be ids"),
        (read_topics, "Wort;Zahl;Ort\na;1;b\n", "`columns`. The first row has 'Wort', 'Zahl'"),
        (read_topics, "# ours\ntides\nfees\n", "line 1: '# ours' may be a comment or a query"),
        (read_topics, "id,query\n1,a\nTotal,1\n", "line 3: this looks like a row of totals"),
        (read_qrels, "query,doc,grade\nt,a,1\nTotal,1,1\n", "line 3: this looks like a row of"),
        (read_topics, '{"title": "a", "topics": ["x"]}', "either 'title' or 'topics'"),
        (read_run, "qid,docno,score,system\n1,x,3,a\n1,y,9,b\n", "line 3: the table holds several"),
    ],
)
def test_the_refusal_names_the_doubt(read, text, message):
    assert message in refusal(read, text)


@pytest.mark.parametrize("parse", [parse_labels, parse_qrels])
def test_queries_that_differ_only_in_case_are_pointed_out(parse):
    read = parse(as_file("query,doc,judge,grade\ngreen tea,a,x,1\nGreen Tea,a,x,1\n"))

    assert read.notes == [
        "Queries that differ only in letter case stay apart: 'green tea' and 'Green Tea'."
    ]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1:2020 olympics\n2:tide tables\n", [("1", "2020 olympics"), ("2", "tide tables")]),
        (
            "1:2020 olympics\n2:401k\n3:3:10\n",
            [("1", "2020 olympics"), ("2", "401k"), ("3", "3:10")],
        ),
        ("query,Topic Number\na,1\nb,2\n", [("1", "a"), ("2", "b")]),
    ],
)
def test_ids_are_kept_and_are_no_part_of_the_query(text, rows):
    assert topics(text) == rows


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("7:2020 olympics\n19:fees\n", [("7", "2020 olympics"), ("19", "fees")]),
        ("alpha\ttext\nbeta\tshoes\n", [("alpha", "text"), ("beta", "shoes")]),
    ],
)
def test_what_may_be_ids_is_asked_about_and_no_row_is_lost(text, rows):
    assert topics(text, **question(read_topics, text)["guess"]) == rows


@pytest.mark.parametrize(
    ("text", "said", "queries"),
    [
        ("1:00 train\n2:00 train\n", {}, ["1:00 train", "2:00 train"]),
        ("store\ttext\nbrest\ta\n", {"header": True}, ["a"]),
        ("store\ttext\nbrest\ta\nbrest\tb\n", {}, ["a", "b"]),
        ("store\tquery\nbrest\ta\n", {}, ["a"]),
        ("lang\ttext\nde\ta\n", {}, ["a"]),
        ('{"store": "brest", "text": "a"}', {}, ["a"]),
        ("title,lang\na,de\nquery,en\nb,fr\n", {}, ["a", "query", "b"]),
        ("title,lang\nquery,en\nb,fr\n", {}, ["query", "b"]),
        ("query,store\na,x\nquery,y\nb,z\n", {}, ["a", "query", "b"]),
    ],
)
def test_what_is_plain_needs_no_question(text, said, queries):
    assert [query for _, query in topics(text, **said)] == queries


def test_the_lower_of_two_possible_headers_is_not_offered():
    message = refusal(read_topics, "title,store\na,x\nquery,y\nb,z\n")

    assert "line 1: either this line or line 3 could be the header; rename 'title'" in message


@pytest.mark.parametrize(
    "text",
    [
        "qid,docno,rank,score,name\n1,x,1,3,a\n1,y,1,9,b\n",
        "Name,qid,docno,score\na,1,x,3\nb,1,x,9\n",
        "name,qid,docno,score\na,1,w,3\nb,1,x,9\na,1,y,2\nb,1,z,8\n",
    ],
)
def test_systems_under_name_are_not_merged(text):
    assert "line 3: the table holds several runs, 'a' and 'b'" in refusal(read_run, text)


@pytest.mark.parametrize("names", [("hat", "hat", "cap"), ("a", "a", "a"), ("", "", "")])
def test_other_names_leave_a_run_whole(names):
    text = "qid,docno,rank,score,name\n1,x,1,3,{}\n1,y,2,2,{}\n1,z,2,2,{}\n".format(*names)

    assert sorted(read_run(as_file(text))["doc"]) == ["x", "y", "z"]


@pytest.mark.parametrize("read", [read_labels, read_qrels])
@pytest.mark.parametrize(("ids", "line"), [(("1", ""), 3), (("", "1"), 2)])
def test_a_blank_topic_among_ids_is_not_made_up(read, ids, line):
    text = "topic,query,doc,assessor,grade\n{},tide,x,a,2\n{},tide,y,a,1\n".format(*ids)

    assert f"line {line}: the topic is blank" in refusal(read, text)
    assert read(as_file(text), topic_ids={"tide": "1"})["topic"].to_list() == ["1", "1"]


@pytest.mark.parametrize("column", ["name", "Model", "system_name", "retriever"])
@pytest.mark.parametrize("second", ["1", "2"])
def test_runs_are_not_merged_unasked_whether_or_not_they_share_topics(column, second):
    text = f"qid,docno,score,{column}\n1,w,2,a\n1,x,1,a\n{second},y,2,b\n{second},z,1,b\n"

    assert "line 4: the table holds several runs, 'a' and 'b'" in refusal(read_run, text)
    assert question(read_run, text)["rows"][0][3] == column
    assert sorted(read_run(as_file(text), columns={"tag": 0})["doc"]) == ["w", "x", "y", "z"]


def test_a_second_column_of_runs_is_looked_at_too():
    text = "qid,docno,score,run,system\n1,w,2,r,a\n1,x,1,r,a\n2,y,2,r,b\n"

    assert "several runs, 'a' and 'b'" in refusal(read_run, text)


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(
            [(1, "w", 1, "a"), (1, "x", 2, "b"), (1, "y", 3, "a"), (1, "z", 4, "b")], id="hybrid"
        ),
        pytest.param(
            [(n, d, r, f"t{n}") for n in range(5) for r, d in enumerate("xy")], id="topics"
        ),
        pytest.param([(1, "x", 1, "hat"), (2, "x", 1, "hat"), (3, "y", 1, "cap")], id="products"),
    ],
)
def test_names_of_other_things_need_no_question(rows):
    text = "qid,docno,rank,name\n" + "".join("{},{},{},{}\n".format(*row) for row in rows)

    assert read_run(as_file(text))["doc"].to_list() == [row[1] for row in rows]


@pytest.mark.parametrize(
    ("heading", "ids"),
    [
        ("Col1\tCol2", ["1", "2"]),
        ("column_1,column_2", ["1", "2"]),
        ("V1\tV2", ["V7", "V8"]),
        ("0,1", ["1", "2"]),
        ("TREC2019\tAnfrage", ["1", "2"]),
        ("Nr\tAnfrage", ["1", "x"]),
        ("Kennung\tAnfrage", ["alpha", "beta"]),
    ],
)
def test_a_heading_in_unknown_words_does_not_become_a_topic(heading, ids):
    rows, mark = [*zip(ids, ["tide tables", "fees"], strict=True)], "," if "," in heading else "\t"
    text = "\n".join([heading, *map(mark.join, rows)])

    assert topics(text, **question(read_topics, text)["guess"]) == rows
    assert topics(text, header=False) == [tuple(heading.split(mark)), *rows]


@pytest.mark.parametrize(
    "text",
    ["q9\tTides\nq10\tFees\n", "Ab\tTides\nCd\tFees\n", "0\t1\n1\t2\n", "9\tTides\n9b\tFees\n"],
)
def test_a_first_row_like_the_others_is_a_topic(text):
    assert topics(text) == [tuple(line.split("\t")) for line in text.splitlines()]


def test_a_first_id_that_is_a_word_is_shown_in_case_it_is_a_heading():
    notes = parse_topics(as_file("kennung\tanfrage\nalpha\ttides\n")).notes

    assert notes == ["The first topic is 'kennung', with the query 'anfrage'."]
