from io import BytesIO

import pytest

from qrelsmith.errors import InputError
from qrelsmith.formats.wordings import read_wordings


def read(text):
    return [row[:3] for row in read_wordings(BytesIO(text.encode()), name="w.tsv")]


@pytest.mark.parametrize(
    "text",
    [
        "topic\tid\tquery\n001\tw1\ttea, green\n",
        '\ufeffQuery,Variant ID,Topic ID\r\n"tea,  green",w1,001\r\n',
        '{"topic": "001", "qid": "w1", "text": "tea,\\ngreen"}',
    ],
)
def test_a_table_and_json_lines_give_the_same(text):
    assert read(text) == [("001", "w1", "tea, green")]


def test_two_columns_need_no_header_and_a_query_that_comes_again_is_one():
    assert read("1\ttea\n1\tchai\n1\ttea\n2\ttea\n") == [
        ("1", "", "tea"),
        ("1", "", "chai"),
        ("2", "", "tea"),
    ]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("1\tw1\ttea\n", "line 1.*nothing says which is which"),
        ("id\tquery\n1\ttea\n", "line 1.*has no topic"),
        ("topic\tid\tquery\n1\tw\ttea\n2\tw\ttea\n", "line 3.*also on line 2"),
        ("topic\tid\tquery\n1\tw 1\ttea\n", "line 2.*white space"),
        ("topic\tid\tquery\n1\tw\t \n", "line 2.*no query"),
        ("topic\tquery\tvariant\n1\ttea\tchai\n", "line 2.*either could be the query"),
    ],
)
def test_what_could_be_misread_is_refused(text, why):
    with pytest.raises(InputError, match=why):
        read(text)
