"""Damaged runs, qrels and labels give rows or a refusal. `FUZZ_ROUNDS=2000` tries more of each."""

import json
import os
import random

import pytest

from qrelsmith import InputError, read_labels, read_qrels, read_run
from qrelsmith.formats.hints import Unclear
from tests.qrelsmith.files import as_file
from tests.qrelsmith.formats.exports import BOOK, TASKS, doccano
from tests.qrelsmith.formats.packing import PACKERS

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "40"))
PIECES = [bytes([byte]) for byte in b' \t\n",;:#{}[]\\\0\xff01-.Le']
PIECES += [b"", b"nan", b"inf", b"9" * 400, b"[" * 2000, b"\\ud800", b"rank", b"query"]
VALUES = [None, True, 0, -1, 1.5, 10**400, "", " ", "\0", "a b", "{", [], [[]], [{}], ["x"], {}]
VALUES += [{"a": {}}, {"id": []}, "9" * 400]
JSON = {
    "run": (read_run, '{"7": {"a": 2.5, "b": 1}, "8": {"a": 1}}'),
    "run records": (read_run, '[{"qid": "7", "docno": "a", "rank": 0, "score": 2.5, "tag": "s"}]'),
    "qrels": (read_qrels, '{"7": {"a": 2, "b": 0}, "8": {"a": 1}}'),
    "opensearch": (
        read_qrels,
        '{"judgmentRatings": [{"query": "a b", "ratings": [{"docId": "a", "rating": "2.0"}]}]}',
    ),
    "rank_eval": (
        read_qrels,
        '{"requests": [{"id": "7", "ratings": [{"_id": "a", "rating": 2}]}]}',
    ),
    "quepid": (read_labels, BOOK),
    "label studio": (read_labels, TASKS),
    "doccano": (read_labels, doccano("a", ["Good (2)"], "Old")),
}
FILES = JSON | {
    "ms marco": (read_run, "7\ta\t1\n7\tb\t2\n8\ta\t1\n"),
    "pyterrier": (read_run, ";qid;docno;rank;score\n0;7;a;0;2,5\n1;7;b;1;1\n"),
    "beir": (read_qrels, "query-id\tcorpus-id\tscore\n7\taa\t1\n7\tbb\t0\n"),
    "ntcir": (read_qrels, "07 aa L1\n07 bb L0\n"),
    "sampled": (read_qrels, "7 0 aa 1 2\n7 0 bb 2 -1\n"),
    "prels": (read_qrels, "7 aa 1 0 0.5\n7 bb 0 1 1\n"),
    "diversity": (read_qrels, "7 1 aa 1\n7 2 aa 0\n"),
    "wide": (read_labels, "query,docid,Ann,Bo\ntide tables,a,2.0,\ntide tables,b,0.0,1.0\n"),
    **{kind: (read_run, pack({"a" * 101: "7 a 1\n"})) for kind, pack in PACKERS.items()},
}


def outcome(read, content):
    try:
        frame = read(as_file(content), name="f")
    except Unclear as unclear:
        json.dumps(unclear.question, allow_nan=False)
        return f"refused {unclear.file[0]}"
    except InputError as error:
        return f"refused {error.file[0]}"
    assert not any(column.has_nulls() for column in frame)
    return "read"


@pytest.mark.parametrize("kind", FILES)
def test_damaged_bytes_give_rows_or_a_refusal_that_names_the_file(kind):
    (read, clean), draw, outcomes = FILES[kind], random.Random(0), set()
    assert outcome(read, clean) == "read"

    for _ in range(ROUNDS):
        content = bytearray(as_file(clean).read())
        for _ in range(draw.randint(1, 3)):
            # A tar ends in padding.
            start = draw.randrange(len(content.rstrip(b"\0")) + 1)
            content[start : start + draw.choice([0, 1, 1, 8])] = draw.choice(PIECES)
        outcomes.add(outcome(read, content))

    assert outcomes - {"read"} == {"refused f"}


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("kind", JSON)
def test_so_does_sound_json_with_a_value_of_another_type(kind):
    (read, clean), draw, outcomes = JSON[kind], random.Random(0), set()

    for _ in range(ROUNDS):
        whole = json.loads(clean)
        holder, key = draw.choice(list(places(whole)))
        holder[key] = draw.choice(VALUES)
        outcomes.add(outcome(read, json.dumps(whole)))

    assert outcomes == {"read", "refused f"}
