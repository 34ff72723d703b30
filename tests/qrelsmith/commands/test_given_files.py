"""What `eval`, `compare`, `pool` and `agree` make of archives, other shapes and other topic ids."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from qrelsmith import InputError, evaluate, pool
from tests.qrelsmith.files import as_file
from tests.qrelsmith.formats.packing import PACKERS, zipped

QRELS = {"q": "51 0 a 1\n100 0 b 1\n"}
# RR is 1 for the first, and 1/2 for the second.
RUNS = {
    "runs/z.txt": "51 Q0 a 1 2 best\n100 Q0 b 1 2 best\n",
    "runs/marco.tsv": "51\tx\t1\n51\ta\t2\n100\ty\t1\n100\tb\t2\n",
}


def means(printed):
    return {each["run"]: each["value"] for each in json.loads(printed.out)["results"]}


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_an_archive_stands_for_its_runs(command, pack):
    Path("all").write_bytes(pack(RUNS))

    scores = means(command("eval q all -m RR --format json", QRELS))
    [compared] = json.loads(command("compare q all -m RR --format json", {}).out)["comparisons"]

    assert scores == {"best": 1, "marco": 0.5}
    assert (compared["baseline"], compared["difference"]) == ("best", -0.5)
    assert command("pool all --depth 1", {}).out == "100\tb\n100\ty\n51\ta\n51\tx\n"


def test_so_it_does_in_the_library():
    qrels, archive = as_file(QRELS["q"]), as_file(zipped(RUNS))

    assert evaluate(qrels, archive, "RR")["run", "value"].rows() == [("best", 1), ("marco", 0.5)]
    assert evaluate(qrels, {"us": archive}, "RR")["run"][0] == "us/runs/z.txt"
    assert pool([archive], depth=2).height == 4


def test_members_that_share_a_tag_are_told_apart_and_a_bad_one_is_named(command):
    run = RUNS["runs/z.txt"]
    Path("a.zip").write_bytes(zipped({"x/run": run, "y/run": run}))
    Path("b.zip").write_bytes(zipped({"x/run": run, "y/run": f"{run}51 Q0 c"}))

    assert list(means(command("eval q a.zip -m RR --format json", QRELS))) == [
        "a.zip/x/run",
        "a.zip/y/run",
    ]
    with pytest.raises(InputError, match=r"^b.zip/y/run, line 3: 6 columns"):
        command("eval q b.zip -m RR", {})


def test_a_run_of_another_shape_may_come_down_a_pipe(command):
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write('{"51": {"a": 1}, "100": {"b": 1}}')

    with os.fdopen(reading):
        printed = command(f"eval q /dev/fd/{reading} -m RR --format json", QRELS)

    assert list(means(printed).values()) == [1]


def test_padded_ids_are_pointed_out_and_matched_only_on_request(command):
    files = QRELS | {"r": "051 Q0 a 1 1 s\n100 Q0 b 1 1 s\n"}

    plain = command("eval q r -m RR --format json", files)
    matched = command("eval q r -m RR --format json --match-topics", {})

    assert (means(plain), means(matched)) == ({"s": 0.5}, {"s": 1})
    assert "--match-topics (in Python, match_topics=True) would read 051 as 51" in plain.err
    assert matched.err.endswith("s has its topic ids matched to the qrels': 051 as 51\n")


def test_with_no_topic_in_common_the_refusal_offers_the_same(command):
    files = QRELS | {"r": "MB051 Q0 a 1 1 s\nMB100 Q0 x 1 1 s\n", "best": RUNS["runs/z.txt"]}

    with pytest.raises(InputError, match=r"would read MB051 as 51, MB100 as 100$"):
        command("compare q best r -m RR", files)
    printed = command("compare q best r -m RR --match-topics --format json", {})

    assert json.loads(printed.out)["comparisons"][0]["difference"] == -0.5
    with pytest.warns(UserWarning, match="MB051 as 51"):
        assert evaluate("q", "r", "RR", match_topics=True)["value"][0] == 0.5


def test_an_encoding_is_asked_for_and_then_used(command):
    Path("r").write_bytes("51 Q0 é 1 1 s\n".encode("cp1252"))

    with pytest.raises(InputError, match=r"Use --encoding NAME$"):
        command("pool r --depth 1", {})
    assert command("pool r --depth 1 --encoding cp1252", {}).out == "51\té\n"


def test_how_the_qrels_were_taken_is_said(command):
    files = {"q": "51 0 a 1 1\n51 0 b 2 -1\n", "r": "51 Q0 a 1 1 s\n"}

    assert "Read as sampled qrels" in command("eval q r -m RR", files).err


@pytest.mark.parametrize(
    ("qrels", "run"), [("51 0 a 1 1\n", "51 Q0 a 1 1 s\n"), ("51 0 a 1\n", "51\ta\t1\n")]
)
def test_trec_eval_reads_only_what_trec_eval_reads(command, qrels, run):
    with pytest.raises(InputError, match="columns expected"):
        command("trec_eval q r", {"q": qrels, "r": run})


def test_agree_takes_grades_for_words(command):
    files = {"l": "topic,doc,assessor,grade\n1,a,x,no\n1,a,y,no\n1,b,x,yes\n1,b,y,no\n"}

    with pytest.raises(InputError, match="Use --grade WORD=N"):
        command("agree l", files)
    printed = command("agree l --grade yes=1 --grade no=0 --format json", {})

    assert json.loads(printed.out)["percent"] == 0.5


def test_scoring_trec_files_loads_no_other_reader(tmp_path):
    (tmp_path / "q").write_text(QRELS["q"])
    (tmp_path / "r").write_text(RUNS["runs/z.txt"])
    script = (
        "import sys; from qrelsmith_site.cli import main; main('eval q r -m RR'.split());"
        "print([m for m in ('listings', 'records') if f'qrelsmith.formats.{m}' in sys.modules])"
    )

    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)

    assert printed.endswith("\n[]\n")
