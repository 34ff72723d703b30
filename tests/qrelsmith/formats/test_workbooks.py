import gzip
import io
import zipfile
from datetime import date

import pytest
import xlsxwriter

from qrelsmith import read_documents, read_topics
from qrelsmith.formats.documents import iter_documents
from qrelsmith.formats.hints import Hinted, Hints
from tests.qrelsmith.files import as_file, question, refusal, workbook


def test_cells_are_text_as_a_person_would_read_them(tmp_path):
    header = ["id", "text", "price", "sold", "day"]
    rows = [[], [None, *header], [None, 51.0, " a\nb ", 4.5, True, date(2024, 1, 31)]]
    path = tmp_path / "no extension"
    path.write_bytes(workbook(a=[*rows, [None, "051", 1e3]]))

    with path.open("rb") as file:
        first, second = iter_documents(file)
        file.seek(0)
        assert file.read() == path.read_bytes()

    assert first == ("51", "", "a\nb", {"price": "4.5", "sold": "TRUE", "day": "2024-01-31"})
    assert second[:3] == ("051", "", "1000")


def test_the_one_sheet_that_fits_is_read():
    book = workbook(about=[["Made by", "us"]], empty=[], data=[["id", "query"], [1, "tides"]])

    assert read_topics(as_file(gzip.compress(book)))["query"].to_list() == ["tides"]


def test_of_two_sheets_that_fit_one_must_be_chosen():
    book = workbook(Dev=[["query"], ["tides"]], Test=[["query"], ["fees"]])

    assert question(read_topics, book) == {"about": "sheet", "choices": ["Dev", "Test"]}
    assert question(read_topics, book, sheet="Train")["choices"] == ["Dev", "Test"]
    assert read_topics(as_file(book), sheet="test")["query"].to_list() == ["fees"]


def test_an_error_value_is_not_taken_for_a_blank():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["query", "id"])
        sheet.write(1, 0, "tides")
        sheet.write_formula(1, 1, "=NA()", None, "#N/A")

    assert refusal(read_topics, file.getvalue()).startswith("f, line 2: the id '#N/A' is what")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "f: the documents file is empty"),
        ([["id", "text"], [], [28970650433486849, "a"]], "f, line 3: the id '2.89706504334868E+16"),
        ([["id", "text"], [1, "a\0"]], "f, line 2: a cell holds a NUL character"),
    ],
)
def test_a_bad_sheet_is_refused_at_its_row(rows, message):
    assert refusal(read_documents, workbook(a=rows)).startswith(message)


def test_another_zip_is_refused_by_name():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("topics.tsv", "1\ttides\n")

    assert refusal(read_topics, file.getvalue()).startswith("f: this is a zip archive")
    assert "truncated or damaged" in refusal(read_topics, file.getvalue()[:-9])


def with_id_shown_as(number_format):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["query", "id"])
        sheet.write(1, 0, "tides")
        sheet.write(1, 1, 51, book.add_format({"num_format": number_format}))
    return file.getvalue()


@pytest.mark.parametrize(
    ("number_format", "notes"), [("000", 1), ('"MB"000', 1), ("0.000", 0), ("[$€-1009]0", 0)]
)
def test_a_format_that_shows_leading_zeros_is_noted(number_format, notes):
    source = Hinted(as_file(with_id_shown_as(number_format)), Hints())

    assert read_topics(source)["id"].to_list() == ["51"]
    assert len(source.hints.notes) == notes
