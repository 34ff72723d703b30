from datetime import date
from decimal import Decimal

import polars as pl
import pytest

from qrelsmith import read_documents
from qrelsmith.formats import parquet as parquet_module
from qrelsmith.formats.documents import iter_documents
from qrelsmith.formats.parquet_footer import measure
from tests.qrelsmith.files import as_file, parquet, refusal


def test_values_become_what_json_can_hold():
    columns = {
        "id": [51.0, None],
        "text": [b"Water", None],
        "price": [Decimal("4.50"), None],
        "weight": [float("nan"), None],
        "about": [{"days": [date(2024, 1, 31)], "new": True}, None],
        "colour": pl.Series(["red", None], dtype=pl.Categorical),
        "picture": [b"\x89PNG", None],
        "__index_level_0__": [0, 1],
    }

    [document] = iter_documents(as_file(parquet(columns)))

    assert document[:3] == ("51", "", "Water")
    assert document.fields == {
        "price": "4.50",
        "weight": None,
        "about": {"days": ["2024-01-31"], "new": True},
        "colour": "red",
        "picture": None,
    }


def test_slices_cross_row_groups_and_rows_keep_their_numbers(monkeypatch, tmp_path):
    monkeypatch.setattr(parquet_module, "_SLICE_ROWS", 7)
    ids = [str(number) for number in range(50)]
    path = tmp_path / "[a]*.parquet"
    path.write_bytes(parquet({"id": ids, "text": ids}, row_group_size=10))
    faulty = parquet({"id": [*ids, "a b"], "text": [*ids, ""]})

    assert read_documents(path)["text"].to_list() == ids
    assert [each.text for each in iter_documents(path, only={"2", "44"})] == ["2", "44"]
    assert refusal(read_documents, faulty).startswith("f, line 51: the document id 'a b'")


def test_the_footer_tells_the_unpacked_size():
    content = parquet({"text": [f"{number:01000}" for number in range(900)]}, row_group_size=50)

    rows, size = measure(as_file(content))

    assert (rows, size) == (900, pytest.approx(900_000, rel=0.1))
    assert len(content) < size / 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (parquet({"id": ["1"], "text": ["a\0"]}), "f, line 1: a cell holds a NUL character"),
        (parquet({"id": [1.5], "text": ["a"]}), "f, line 1: the id is neither text nor an integer"),
        (parquet({"id": [1], "text": ["a"]})[:-3], "f: the Parquet file is truncated or damaged"),
        (parquet(pl.DataFrame(schema={"id": pl.String})), "f: the documents file is empty"),
    ],
    ids=["nul", "fraction", "cut", "empty"],
)
def test_a_bad_file_is_refused(content, message):
    assert refusal(read_documents, content).startswith(message)
