import json

import pytest

from qrelsmith.errors import InputError

FILES = {
    "qrels": "01 0 a 1\n01 0 b 1\n01 0 c 0\n2 0 a 1\n",
    "good": "01 Q0 a 1 2 good\n01 Q0 b 2 1 good\n9 Q0 a 1 1 good\n",
    "poor": "01 Q0 x 1 2 poor\n01 Q0 b 2 1 poor\n",
}


def test_a_pair_that_the_qrels_lack_counts_and_a_topic_that_they_lack_does_not(command):
    printed = command("simulate qrels good poor -m P@2 --budget 2 --format json", FILES)

    answer = json.loads(printed.out)
    assert sorted(answer["judged"]) == [["01", "a"], ["01", "x"]]
    assert (answer["judgments"], answer["kendall_tau"]) == (2, 1)
    assert answer["estimates"] == {"good": 0.25, "poor": 0}
    assert (answer["full"], answer["intervals"]) == ({"good": 0.5, "poor": 0.25}, {})
    assert "good has 1 topic (9) that the qrels lack" in printed.err


@pytest.mark.parametrize("strategy", ["depth", "fused", "sampled", "adaptive"])
def test_a_budget_beyond_the_pool_gives_the_full_scores_and_says_so(command, strategy):
    line = f"simulate qrels good poor -m P@2 --budget 50 --strategy {strategy} --format json"

    printed = command(line, FILES)

    assert json.loads(printed.out)["estimates"] == pytest.approx({"good": 0.5, "poor": 0.25})
    assert "nothing left to ask after 3 judgments" in printed.err


def test_the_table_and_the_tsv_mark_estimates(command):
    line = "simulate qrels poor good -m P@2 --budget 3 --strategy adaptive"

    table, tsv = command(line, FILES).out, command(f"{line} --format tsv", FILES).out

    assert table.split()[:7] == ["run", "estimate", "low", "high", "full", "good", "0.5000"]
    assert "Kendall's tau between the two rankings is 1.000" in table
    assert tsv.splitlines()[1] == "poor\t0.25\t0.25\t0.25\t0.25\t3\t1.0"


def test_one_run_has_no_tau(command):
    printed = command("simulate qrels good -m AP --budget 1 --format json", FILES)

    assert json.loads(printed.out)["kendall_tau"] is None


def test_a_second_measure_is_refused(command):
    with pytest.raises(InputError, match="give -m once"):
        command("simulate qrels good -m AP -m RR --budget 1", FILES)


@pytest.mark.parametrize("option", ["--budget 0", "--budget 1.5", "--budget 1 --seed -1"])
def test_a_number_out_of_range_is_refused(command, capsys, option):
    with pytest.raises(SystemExit):
        command(f"simulate qrels good -m AP {option}", FILES)

    assert "is not a whole number from" in capsys.readouterr().err


def test_the_full_score_under_sampled_qrels_weighs_their_strata(command):
    files = {
        "qrels": "t 0 a 1 2\nt 0 b 1 0\nt 0 c 2 1\nt 0 d 2 -1\nt 0 e 2 0\nt 0 f 2 -1\n",
        "run": "".join(f"t Q0 {doc} {n} {-n} run\n" for n, doc in enumerate("badxc", 1)),
    }

    printed = command("simulate qrels run -m xinfAP --budget 1 --format json", files)

    # As NIST's sample_eval gives it.
    assert json.loads(printed.out)["full"]["run"] == pytest.approx(0.477779, abs=1e-6)
