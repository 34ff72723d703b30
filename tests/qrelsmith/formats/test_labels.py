import io

import pytest

from qrelsmith import read_labels
from qrelsmith.formats.labels import parse_labels
from tests.qrelsmith.files import as_file, refusal

HEADER = "topic,doc,assessor,grade\n"
TWO_LABELS = {
    "csv": HEADER + "001,NA,a 1,2\n001,NA,a2,0\n",
    "tsv": "qid\tdocno\tannotator\tlabel\n001\tNA\ta 1\t2\n001\tNA\ta2\t0\n",
    "semicolons": "Grade;Seconds;Assessor;Doc ID;Topic\n2,0;1,5;a 1;NA;001\n;;;;\n0;3;a2;NA;001\n",
    "typed": 'topic, doc, assessor, grade\n001, NA, "a 1", 2.0\n001, NA, a2, 0,,\n',
    "sep line": "sep=;\ntopic;doc;assessor;grade\n001;NA;a 1;2\n001;NA;a2;0\n",
    "titled": "Round one,,,\n# Exported: today, by us\n" + HEADER + "001,NA,a 1,2\n001,NA,a2,0\n",
    "concatenated": HEADER + "001,NA,a 1,2\n" + HEADER + "001,NA,a 1,2\n001,NA,a2,0\n",
    "json": '{"topic": "001", "doc": "NA", "assessor": "a 1", "grade": 2}\n'
    '{"query_id": "001", "doc_id": "NA", "rater": "a2", "rating": "0"}\n',
}


@pytest.mark.parametrize("shape", TWO_LABELS)
def test_every_shape_gives_the_same_labels(shape):
    labels = read_labels(as_file(TWO_LABELS[shape]))

    assert labels.columns == ["topic", "doc", "assessor", "grade"]
    assert labels.rows() == [("001", "NA", "a 1", 2), ("001", "NA", "a2", 0)]


def test_blank_and_negative_grades_are_counted_and_left_out():
    labels = parse_labels(as_file(HEADER + "1,a,x,\n1,a,y,-1\n1,a,z,0\n"))

    assert (labels.frame["assessor"].to_list(), labels.skipped) == (["z"], 2)


def test_a_comment_may_span_lines_and_later_lines_keep_their_numbers():
    text = 'topic,doc,assessor,grade,notes\n1,a,x,1,"old,\n""stale"""\n1,b,x,2\n'

    frame = parse_labels(as_file(text)).frame

    assert frame.select("comment", "line").rows() == [('old,\n"stale"', 2), ("", 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,a,x,1\n", "f, line 1: the header has no topic"),
        ("topic,doc,grade\n1,a,1\n", "f, line 2: the assessor is empty or missing"),
        ("Item,,Vote,\n" + HEADER + "1,a,x,1\n", "f, line 1: this row is above the header on line"),
        (HEADER + "1,a,x,good\n", "f, line 2: the grade 'good' is not a whole number"),
        (HEADER + "1,a,x,1,5\n", "f, line 2: 4 columns expected"),
        (HEADER + "1,a,x\n", "f, line 2: 4 columns expected"),
        (HEADER + '1,a,x,"1,000"\n', "f, line 2: the grade '1,000' is not a whole number"),
        (HEADER + "1,a,,1\n", "f, line 2: the assessor is empty"),
        (HEADER + "1,,x,1\n", "f, line 2: the document id is empty"),
        (HEADER + '1,a,"x,1\n1,b,x,1\n', "f, line 2: a quoted cell is not closed"),
        (HEADER + "1,a,x,1\n1,a,x,2\n", "f, line 3: 'x' gives document 'a' of topic '1' the grade"),
        ('{"qid":1,"doc":1,"user":1,"grade":Infinity}', "f, line 1: the grade 'Infinity' is not"),
    ],
)
def test_a_bad_or_ambiguous_file_is_refused(text, message):
    assert refusal(read_labels, text).startswith(message)


@pytest.mark.parametrize(
    "time",
    [
        "2025-03-31T14:05:00Z",
        "2025-03-31 16:05+02:00",
        "2025-03-31 14:05",
        "1743429900",
        "1743429900000",
    ],
)
def test_seconds_and_a_time_are_read_as_tools_write_them(time):
    labels = parse_labels(as_file(f"topic;doc;assessor;grade;Seconds;Time\n1;a;x;2;12,5;{time}\n"))

    assert labels.frame["seconds"][0] == 12.5
    assert labels.frame["time"][0].isoformat() == "2025-03-31T14:05:00+00:00"


@pytest.mark.parametrize(
    ("seconds", "time"), [("1,584", "01/02/2025"), ("-1", "38"), ("nan", "0001-01-01")]
)
def test_timings_that_are_unclear_are_left_out_with_a_note(seconds, time):
    text = f"topic;doc;assessor;grade;seconds;time\n1;a;x;2\n1;b;x;2;{seconds};{time}\n"

    labels = parse_labels(as_file(text))

    assert labels.frame.select("grade", "seconds", "time").rows() == [(2, None, None)] * 2
    assert [note.endswith("at line 3.") for note in labels.notes] == [True, True]


@pytest.mark.parametrize(("other", "read"), [("12,5", [12.5, None]), ("12.5", [12.5, 1.5])])
def test_seconds_whose_point_may_mark_thousands_are_left_out_with_a_note(other, read):
    text = f"topic;doc;assessor;grade;seconds\n1;a;x;1;{other}\n1;b;x;1;1.500\n"

    labels = parse_labels(io.BytesIO(text.encode()), name="f")

    assert labels.frame["seconds"].to_list() == read
    assert any("line 3" in note for note in labels.notes) is (None in read)
