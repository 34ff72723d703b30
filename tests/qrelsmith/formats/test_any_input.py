"""What holds for every reader on damaged input."""

import io
import os
import random
import zipfile

import pytest

from qrelsmith import InputError, read_documents, read_labels, read_qrels, read_run, read_topics
from qrelsmith.formats.topics import parse_topics
from tests.qrelsmith.files import as_file, parquet, workbook

EFFORT = int(os.environ.get("FUZZ_EFFORT", "1"))
PIECES = [*(bytes([byte]) for byte in b' \t\n\r",;#{}[<>\\\0\xff1'), b"", b"\xef\xbb\xbf", b"id"]


@pytest.mark.parametrize(
    ("read", "clean"),
    [
        (read_run, b"1 Q0 a 1 2.5 s\n1 Q0 b 2 1 s\n"),
        (read_qrels, b"1 0 a 1\n1 0 b 0\n"),
        (read_topics, b'id\tquery\n1\t"a ""b"""\n2\tc\n'),
        (read_topics, b"<top><num>1<title>a &amp; b<!-- c --></top>"),
        (parse_topics, b"Ours\nquery;tags;store\na b;c|d;1\ne;;2\n"),
        (parse_topics, b"1:a b\n2:c\n"),
        (parse_topics, b"1. a, b\n2. c\n"),
        (parse_topics, b'{"queries": [{"queryText": "a", "n": [1]}, "b"]}'),
        (parse_topics, b'<t><topic number="1" type="a"><query>b</query><s/></topic></t>'),
        (read_documents, b'id,text,n\n1,"a\nb",2\n'),
        (read_documents, b'[{"id": "1", "text": "a"},\n{"id": 2, "n": {"a": [1.5]}}]'),
        (read_documents, b'<DOC id="1"><HL>a</HL><TEXT>b<!-- c --><P>&lt;</TEXT></DOC>'),
        (read_documents, b"1\ta\n2\tb\n"),
        (read_documents, b'{"id": "1", "text": ["a"]}\n{"id": 2}\n'),
        (read_labels, b'qid,doc,user,grade\n1,a,"x",1\n1,a,y,0\n'),
    ],
)
def test_a_damaged_file_gives_rows_or_a_refusal_that_names_it(read, clean):
    draw = random.Random(0)

    outcomes = {outcome(read, damaged(clean, draw)) for _ in range(120 * EFFORT)}

    assert outcomes == {"read", "refused f"}


def test_damaged_parquet_gives_rows_or_a_refusal_that_names_it():
    draw, outcomes = random.Random(0), set()
    clean = parquet(
        {"id": [1, 2], "text": ["a", "b"], "n": [[1.5], []]}, compression="uncompressed"
    )
    for _ in range(8 * EFFORT):
        content = bytearray(clean)
        # Any other length would only put the footer out of place.
        content[draw.randrange(len(content))] = draw.randrange(256)
        outcomes.add(outcome(read_documents, content))

    assert outcomes == {"read", "refused f"}


def test_a_damaged_workbook_gives_rows_or_a_refusal_that_names_it():
    draw, outcomes = random.Random(0), set()
    clean = workbook(a=[["id", "text"], [1, "a"]])
    for _ in range(4 * EFFORT):
        file = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(clean)) as old, zipfile.ZipFile(file, "w") as new:
            for name in old.namelist():
                part = old.read(name)
                new.writestr(name, bytes(damaged(part, draw)) if "sheet1" in name else part)
        outcomes |= {
            outcome(read_documents, each) for each in (file.getvalue(), damaged(clean, draw))
        }

    assert outcomes == {"read", "refused f"}


def damaged(clean, draw):
    content = bytearray(clean)
    for _ in range(draw.randint(1, 3)):
        start = draw.randrange(len(content) + 1)
        content[start : start + draw.choice([0, 1, 1, 8])] = draw.choice(PIECES)
    return content


def outcome(read, content):
    try:
        read(as_file(content), name="f")
    except InputError as error:
        return f"refused {error.file}"
    return "read"
