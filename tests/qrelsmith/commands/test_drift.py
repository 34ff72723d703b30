import json
from contextlib import suppress

import numpy as np
import pytest
from scipy import stats

from qrelsmith.errors import InputError

FILES = {
    "a.csv": "length,=language,zone\n" + "1,en,1\n2,en,2\n2,de,3\n3,en,1\n" * 25,
    "b.csv": "length,=language,zone,new\n" + "1,en,1,x\n7,en,2,x\n8,de,3,x\n3,en,1,x\n" * 25,
}


def test_json_has_the_promised_shape_and_scipys_figures(command):
    printed = command("drift a.csv b.csv --format json --categorical zone", FILES)

    found = json.loads(printed.out)
    expected = stats.ks_2samp([1, 2, 2, 3] * 25, [1, 7, 8, 3] * 25)
    assert found["drift"] is True
    keys = ("feature", "method", "statistic", "p", "p_adjusted")
    assert [[test[key] for key in keys] for test in found["tests"]] == [
        ["length", "ks", 0.5, expected.pvalue, 3 * expected.pvalue],
        ["=language", "chi2", 0, 1, 1],
        ["zone", "chi2", 0, 1, 1],
    ]
    assert found["examples"][0]["lines"] == [3, 4, 5, 7, 8]
    assert printed.err == "qrelsmith: warning: 'new' is only in b.csv, and is not tested\n"


def test_the_table_ends_with_the_verdict_and_what_moved(command):
    assert command("drift a.csv b.csv", FILES).out.splitlines()[-2:] == [
        "Drift in 1 of 3 tests, at alpha 0.05.",
        "length: above 2 went from 25.0% of rows to 75.0%.",
    ]
    for option in ("--ignore length", "--min-effect 0.6", "--alpha 1e-12"):
        assert "No drift found" in command(f"drift a.csv b.csv {option}", {}).out


def test_tsv_keeps_a_name_from_being_a_formula(command):
    lines = command("drift a.csv b.csv --format tsv", FILES).out.splitlines()

    assert lines[0] == "feature\tmethod\tstatistic\tp\tp_adjusted\teffect\tthreshold\tdrift"
    assert lines[2] == "'=language\tchi2\t0.0\t1.0\t1.0\t0.0\t\tfalse"


def test_a_day_like_those_of_the_reference_is_no_drift_once_days_are_named(command):
    def day(date, ones):
        return "".join(f"2024-01-{date:02} 10:00:{n % 60:02},{int(n < ones)}\n" for n in range(200))

    files = {
        "a.csv": "at,x\n" + "".join(day(n + 1, 60 + 20 * n) for n in range(5)),
        "b.csv": "at,x\n" + day(6, 140),
    }

    assert "Drift in 1" in command("drift a.csv b.csv", files).out
    assert "No drift" in command("drift a.csv b.csv --days at", files).out


def test_embeddings_are_compared_by_mmd_and_a_seed_repeats_the_result(command):
    rng = np.random.default_rng(0)
    for name, shift in (("a", 0), ("b", 0), ("c", 1)):
        np.save(name, rng.normal(shift, size=(40, 6)).astype(">f4"))

    same, again, other, moved = (
        json.loads(command(f"drift a.npy {rest} --format json", {}).out)
        for rest in ("b.npy --seed 1", "b.npy --seed 1", "b.npy --seed 2", "c.npy")
    )

    assert (same["drift"], moved["drift"], moved["tests"][0]["method"]) == (False, True, "mmd")
    assert same["tests"] == again["tests"] != other["tests"]
    assert "Most typical of what is new" in command("drift a.npy c.npy", {}).out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.csv v.npy", "v.npy: this is a .npy file and the other is not"),
        ("v.npy w.npy", "w.npy: the reference has vectors of 3 numbers"),
        ("v.npy v.npy --days day", "are for CSV files"),
        ("a.csv gone.csv", "gone.csv: cannot be opened"),
        ("a.csv b.csv --categorical zones", "a.csv: there is no column 'zones'"),
        ("a.csv b.csv --days day", "a.csv: there is no column 'day'"),
        ("a.csv b.csv --ignore length --ignore zone --ignore =language", "no column is left"),
        ("a.csv b.csv --alpha nan", "--alpha must be"),
        ("a.csv b.csv --seed -1", "--seed must be"),
        ("a.csv b.csv --draws 0", "--draws must be"),
    ],
)
def test_bad_input_is_refused_with_its_cause(command, line, message):
    np.save("v", np.eye(3))
    np.save("w", np.eye(4))

    with pytest.raises(InputError, match=message):
        command(f"drift {line}", FILES)


def test_any_table_gives_a_result_or_a_refusal(command):
    cells = [
        "",
        "x",
        "id",
        "1",
        "-2.5",
        "1,5",
        "1.234",
        "NA",
        "inf",
        "1e999",
        '""',
        '"',
        "-",
        "# ",
        "5%",
    ]
    rng, results = np.random.default_rng(0), 0
    for _ in range(150):
        delimiter, width = rng.choice([",", ";", "\t"]), rng.integers(1, 3)
        files = {
            name: "\n".join(
                map(delimiter.join, [["x", "id"][:width], *rng.choice(cells, (rows, width))])
            )
            for name, rows in zip("ab", rng.integers(0, 5, 2), strict=True)
        }
        with suppress(InputError):
            results += len(json.loads(command("drift a b --format json --alpha 0.9", files).out))
    assert results
