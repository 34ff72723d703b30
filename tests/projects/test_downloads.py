import csv
import io

import pytest

from projects.web.downloads import csv_download


@pytest.mark.parametrize("read_back", [False, True])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@a", " =1", "\n=1", "＝1", "a;=1", "a\t=1"])
def test_no_cell_is_a_formula_whatever_a_spreadsheet_splits_at(text, delimiter, read_back):
    written = csv_download("a.csv", [text], [[text]], read_back=read_back).text

    cells = [cell for row in csv.reader(io.StringIO(written), delimiter=delimiter) for cell in row]

    assert len(cells) == 2
    assert all(cell.startswith(("'", "\t", "a")) and cell.endswith(text) for cell in cells)
