import pytest

from qrelsmith import read_documents
from qrelsmith.formats.documents import Document, iter_documents
from qrelsmith.formats.limits import MAX_COLUMNS
from tests.qrelsmith.files import as_file, parquet, refusal, workbook


@pytest.mark.parametrize(
    ("text", "document"),
    [
        ('007\t"High" water\n', Document("007", "", '"High" water', {})),
        ("Text\tDocNo\tPrice\nWater\t007\t1,5\n", Document("007", "", "Water", {"Price": "1,5"})),
        ("D1\thttp://example.org\tT\tW\n", Document("D1", "T", "W", {"url": "http://example.org"})),
        ('{"_id": "7", "title": "T", "text": "W", "n": [1]}', Document("7", "T", "W", {"n": [1]})),
        ('{"id": 28970650433486849, "contents": "W"}', Document("28970650433486849", "", "W", {})),
        ('{"doc_id": "7", "title": null, "body": ["A", "B"]}', Document("7", "", "A\nB", {})),
        ('{"id": "7", "text": "\\ud83c\\udf0a", "n": NaN}', Document("7", "", "🌊", {"n": None})),
        ('ID;Text;\r\n007;"a;\r\nb";\r\n', Document("007", "", "a;\nb", {})),
        ("7\tHigh, low, slack\n", Document("7", "", "High, low, slack", {})),
        ('[\n {\n  "id": "7",\n  "contents": "W"\n }\n]', Document("7", "", "W", {})),
        ("<DOC>\n<DOCNO> 7 </DOCNO>\nR&D, 1 < 2\n</DOC>", Document("7", "", "R&D, 1 < 2", {})),
        (
            "<doc><docno>7</docno><title>A\nB</title><bib>x</bib><text>W &amp; V</text></doc>",
            Document("7", "A B", "W & V", {"bib": "x"}),
        ),
        (
            '<DOC id="7"><DOCID>1</DOCID><BODY><HEADLINE><P>T</P></HEADLINE><TEXT><P>A</P>\n'
            "<!-- page 2 --><P>B</P></TEXT><TEXT>C</TEXT></BODY></DOC>",
            Document("7", "T", "A\n\nB\n\nC", {}),
        ),
        (
            "<DOC><DOCNO>7</DOCNO><DOCHDR>GET /</DOCHDR><html><head><title>T</title></head>"
            "<body>A <b>bold</b> word<script>x()</script></body></html></DOC>",
            Document("7", "T", "A bold word", {}),
        ),
    ],
)
def test_a_document_is_read_under_the_usual_names(text, document):
    assert list(iter_documents(as_file(text))) == [document]


def test_a_frame_of_documents_holds_the_other_keys_as_json():
    frame = read_documents(as_file('{"id": "7", "text": "W", "place": "Orléans"}'))

    assert frame.to_dicts() == [
        {"id": "7", "title": "", "text": "W", "fields": '{"place": "Orléans"}'}
    ]


def test_an_exact_repeat_is_read_once():
    assert read_documents(as_file("1\ta\n01\ta\n1\ta\n"))["id"].to_list() == ["1", "01"]


def test_the_first_document_arrives_before_the_file_has_been_read():
    file = as_file("".join(f"{number}\t{'word ' * 200}\n" for number in range(2000)))

    documents = iter_documents(file)

    assert next(documents).id == "0"
    assert file.tell() < len(file.getvalue()) / 4


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "1", "text": "b"}', "document '1' is also on line 1, with other content"),
        ('{"id": "2", "text": "b",}', "this is not JSON"),
        ('{"id": "2", "id": "3"}', "the key 'id' is given twice"),
        ('{"text": "b"}', "the object has no id"),
        ('{"id": "a b"}', "holds white space"),
        ('{"id": "2", "text": {"en": "b"}}', "the text is not text"),
        ('{"id": "2", "text": "\\u0000"}', "a NUL character"),
        ('{"id": "2", "tags": ["\\ud800"]}', "a lone surrogate"),
        ('{"id": "2", "n": 1e999}', "too large"),
        pytest.param('{"id": "2", "n": ' + "9" * 5000 + "}", "too many digits", id="digits"),
        pytest.param('{"id": "2", "n": ' + "[" * 64 + "]" * 64 + "}", "nested deeper", id="deep"),
        pytest.param("[" * 100_000, "nested deeper", id="bottomless"),
        ("7", "a JSON object was expected"),
    ],
)
def test_a_bad_line_of_json_is_refused(line, cause):
    message = refusal(read_documents, f'{{"id": "1", "text": "a"}}\n{line}\n')

    assert message.startswith("f, line 2: ")
    assert cause in message


def test_three_columns_need_a_header_because_the_title_could_be_either():
    assert "start with a header" in refusal(read_documents, "1\tHigh water\tTides\n")


def test_a_row_with_too_many_columns_is_refused():
    assert "more columns than the limit" in refusal(read_documents, "1\ta" + "\t" * MAX_COLUMNS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<DOC><DOCNO>1</DOCNO></DOC>\n<DOC>\na</DOC>", "f, line 2: this <DOC> has no <DOCNO>"),
        ("\n<DOC><DOCNO>1</DOCNO>\n<DOC>", "f, line 2: this <DOC> is not closed before the next"),
        ("<DOC><DOCNO>1</DOCNO></DOC>\n<DOC><DOCNO>2", "f, line 2: this <DOC> is never closed"),
        ("<DOC><DOCNO>1</DOCNO></DOC>\n\n</DOC>", "f, line 3: this </DOC> closes no <DOC>"),
        ("<html></html>", "f, line 1: this is XML or SGML with no <DOC>"),
        ("id,name,price\n1,Kettle,9\n", "f, line 1: the header has no text"),
        ("id,text\n#N/A,a\n", "f, line 2: the id '#N/A' is what a spreadsheet left of it"),
        ("Hello, world\n", "f, line 1: 'Hello' may be an id"),
    ],
)
def test_a_bad_or_ambiguous_file_is_refused(text, message):
    assert refusal(read_documents, text).startswith(message)


def corpus(shape, count, words=1):
    rows = [(number, f"text, {number}" + " word" * words) for number in range(count)]
    objects = [f'{{"id": "{doc}", "text": "{text}"}}' for doc, text in rows]
    return {
        "tsv": lambda: "".join(f"{doc}\t{text}\n" for doc, text in rows),
        "lines": lambda: "\n".join(objects),
        "array": lambda: f"[{','.join(objects)}]",
        "sgml": lambda: "".join(f"<DOC><DOCNO>{d}</DOCNO>\n{text}\n</DOC>\n" for d, text in rows),
        "parquet": lambda: parquet([{"id": doc, "text": text} for doc, text in rows]),
        "xlsx": lambda: workbook(a=rows),
    }[shape]()


@pytest.mark.parametrize("shape", ["tsv", "lines", "array", "sgml", "parquet", "xlsx"])
def test_only_the_wanted_documents_are_given(shape):
    found = iter_documents(as_file(corpus(shape, 60)), only={"3", "51", "051", "absent"})

    assert [(each.id, each.text) for each in found] == [
        ("3", "text, 3 word"),
        ("51", "text, 51 word"),
    ]


@pytest.mark.parametrize("shape", ["tsv", "lines", "array", "sgml"])
def test_documents_that_straddle_blocks_are_whole_and_reading_stops_at_the_last_wanted(shape):
    file = as_file(corpus(shape, 1500, words=200))

    assert [each.id for each in iter_documents(file, only={"30"})] == ["30"]
    assert file.tell() < len(file.getvalue()) / 4
    assert read_documents(file)["text"].to_list() == [
        f"text, {number}" + " word" * 200 for number in range(1500)
    ]


def test_a_repeat_is_found_however_far_apart():
    text = corpus("tsv", 3000)

    assert read_documents(as_file(f"{text}0\ttext, 0 word\n")).height == 3000
    assert "line 3001: document '0' is also on line 1" in refusal(read_documents, f"{text}0\tb\n")
