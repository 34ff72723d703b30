"""Input written inline."""

import io

import polars as pl
import pytest
import xlsxwriter

from qrelsmith import InputError
from qrelsmith.formats.hints import Unclear


def as_file(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def refusal(read, content):
    """The message with which a reader refuses the content of a file called `f`."""
    with pytest.raises(InputError) as caught:
        read(as_file(content), name="f")
    return str(caught.value)


def question(read, content, **said):
    """What a reader asks about the content."""
    with pytest.raises(Unclear) as caught:
        read(as_file(content), **said)
    return caught.value.question


def workbook(**sheets):
    """Rows of values, by the name of their sheet."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def parquet(columns, **options):
    file = io.BytesIO()
    pl.DataFrame(columns).write_parquet(file, **options)
    return file.getvalue()
