import argparse
import io
import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from qrelsmith import InputError
from qrelsmith.commands import add_commands

ODD_IDS = ["001", "1", "1e3", "NA", "null", "id", "=1", "-x", '"a"', "a,b;c", "文書"]
IDS = st.sampled_from(ODD_IDS)
IDS |= st.text("01aE\"',;=-@<{[\\é", min_size=1, max_size=4)
TEXTS = st.text('a1 ",;=<{é', min_size=1, max_size=8).map(
    lambda text: " ".join(text.split()) or "a"
)
GRADES = st.integers(0, 100)


def records(keys, **others):
    return st.lists(
        st.fixed_dictionaries(dict.fromkeys(keys, IDS) | others),
        min_size=1,
        max_size=5,
        unique_by=lambda row: tuple(row[key] for key in keys),
    )


KINDS = {
    "topics": (records(["id"], query=TEXTS), ["beir"]),
    "documents": (records(["id"], title=TEXTS, text=TEXTS), ["beir"]),
    "run": (records(["topic", "doc"], score=st.floats(allow_nan=False)), ["trec"]),
    "qrels": (records(["topic", "doc"], grade=st.integers(-2, 100)), ["trec", "beir"]),
    "labels": (records(["topic", "doc", "assessor"], grade=GRADES), []),
}
TEXT_KEYS = {
    "topics": ("id", "query"),
    "documents": ("id", "text"),
    "run": ("topic", "doc"),
    "qrels": ("topic", "doc"),
    "labels": ("topic", "doc", "assessor"),
}


@pytest.fixture
def convert(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)
    parser = argparse.ArgumentParser()
    add_commands(parser.add_subparsers())

    def run(kind, content, *options):
        Path("f").write_bytes(content.encode() if isinstance(content, str) else content)
        args = parser.parse_args(["convert", kind, "f", *options])
        args.run(args)
        return capsysbinary.readouterr()

    return run


def objects(printed):
    return [json.loads(line) for line in printed.out.splitlines()]


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("topics", "07\ttides", {"id": "07", "query": "tides", "description": "", "narrative": ""}),
        ("documents", "07\tWater", {"id": "07", "title": "", "text": "Water"}),
        ("run", "07 Q0 1 9 0.1 s", {"topic": "07", "doc": "1", "rank": 1, "score": 0.1}),
        ("qrels", "07 0 1 -2", {"topic": "07", "doc": "1", "grade": -2}),
        (
            "labels",
            "qid,docno,user,label\n07,1,5,2",
            {"topic": "07", "doc": "1", "assessor": "5", "grade": 2},
        ),
    ],
)
def test_each_kind_is_json_lines_with_its_own_keys(convert, kind, text, expected):
    assert objects(convert(kind, text)) == [expected]


@pytest.mark.parametrize(
    ("kind", "text", "to", "expected"),
    [
        ("topics", 'id,query\n7,"neap\ntide"', "tsv", "7\tneap tide\n"),
        ("topics", "7\t=tides", "csv", 'id,query,description,narrative\n7,"\t=tides",,\n'),
        ("documents", "id,title,text\n7,T,W", "anserini", '{"id": "7", "contents": "T\\nW"}\n'),
        ("run", "7 Q0 a 1 1 s\n7 Q0 b 2 2.5 s", "trec", "7 Q0 b 1 2.5 s\n7 Q0 a 2 1.0 s\n"),
        ("qrels", "7 0 a 2", "beir", "query-id\tcorpus-id\tscore\n7\ta\t2\n"),
    ],
)
def test_other_formats_are_as_their_tools_read_them(convert, kind, text, to, expected):
    assert convert(kind, text, "--to", to).out.decode() == expected


@pytest.mark.parametrize("kind", KINDS)
@settings(
    max_examples=12,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
@given(data=st.data())
def test_a_round_trip_through_any_text_format_keeps_every_id_and_value(convert, kind, data):
    strategy, own_formats = KINDS[kind]
    rows = data.draw(strategy)
    lines = "".join(f"{json.dumps(row)}\n" for row in rows)

    for to in ("jsonl", "csv", *own_formats):
        back = objects(convert(kind, convert(kind, lines, "--to", to).out))

        assert sorted([row[key] for key in rows[0]] for row in back) == sorted(
            [row[key] for key in rows[0]] for row in rows
        ), to


@pytest.mark.parametrize("kind", KINDS)
def test_a_round_trip_through_parquet_keeps_every_id_and_value(convert, kind):
    lines = "".join(
        json.dumps({**dict.fromkeys(TEXT_KEYS[kind], key), **numbers}) + "\n"
        for place, key in enumerate(sorted(ODD_IDS))
        for numbers in [{"score": place / 3} if kind == "run" else {"grade": place}]
    )

    back = objects(convert(kind, convert(kind, lines, "--to", "parquet").out))

    assert back == objects(convert(kind, lines))
    assert [row[TEXT_KEYS[kind][0]] for row in back] == sorted(ODD_IDS)


def test_many_documents_make_one_table(convert):
    text = "".join(f"{number}\ta\n" for number in range(2500))

    assert pl.read_csv(convert("documents", text, "--to", "csv").out).height == 2500
    assert (
        pl.read_parquet(io.BytesIO(convert("documents", text, "--to", "parquet").out)).height
        == 2500
    )


def test_fields_are_kept_as_beirs_metadata_or_else_reported(convert):
    text = "id,text,price\n7,W,9\n"

    assert b"left out 'price'" in convert("documents", text).err
    assert objects(convert("documents", text, "--to", "beir"))[0]["metadata"] == {"price": "9"}


def test_a_refusal_names_the_options_that_end_it(convert):
    saved = "Nr;Anfrage\n051;Café\n".encode("cp1252")

    with pytest.raises(InputError, match=r"f, line 2: byte 0xE9 is not UTF-8.*Use --encoding"):
        convert("topics", saved)
    with pytest.raises(InputError, match="perhaps") as caught:
        convert("topics", saved, "--encoding", "cp1252")
    suggested = str(caught.value).split("perhaps")[1].split()

    printed = convert("topics", saved, "--encoding=cp1252", "--topic-id=051=51", *suggested)

    assert [(each["id"], each["query"]) for each in objects(printed)] == [("51", "Café")]
