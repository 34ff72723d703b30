import io
import pickle

import numpy as np
import pytest

from qrelsmith.errors import InputError
from qrelsmith.formats.embeddings import read_embeddings
from qrelsmith.formats.feature_tables import read_feature_table
from qrelsmith.formats.features import pair_features

CLEAN = "size,kind\n1234.5,a\n0.071,\n,\u00e9\n"


def paired(old, new=None, **options):
    tables = (read_feature_table(io.BytesIO(text.encode())) for text in (old, new or old))
    return pair_features(*tables, **options)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsep=;\r\nSize;Kind\r\n1.234,5;a\r\n0,071;\r\n;\u00e9\r\n;\r\n",
        'Queries, by week\n\n"",size,kind\n1,"1,234.5",a\n2,7.1%,NA\n3,NA,e\u0301\n',
        "# exported\nkind\tsize\na\t1\u202f234,5\n\t,071\nkind\tsize\n\u00e9\tnull\n",
        "size, kind,\n-,-,\n1.2345E+3, a,\n.071,NULL,\n#N/A,\u00e9,\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text):
    assert paired(CLEAN, text).current.rows() == [(1234.5, "a"), (0.071, None), (None, "\u00e9")]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x\n1,5\n2,25\n3\n", [1.5, 2.25, 3]),
        ('x\n1.5\n""\n2\n', [1.5, None, 2]),
        ("x\n1.234\n2\n", [1.234, 2]),
        ("x,y\n1.234,a\n2,b\n", [1.234, 2]),
        ("x;y\n1.234;0,5\n2;1\n", [1234, 2]),
        ("x;y\n1,234;0,5\n2;1\n", [1.234, 2]),
        ("x,y\nNA,1\n,1\nEU,1\n", ["NA", None, "EU"]),
        ("x\nTRUE\nfalse\n", ["true", "false"]),
        ("x\n1\n2\n3+\n", ["1", "2", "3+"]),
    ],
)
def test_the_rest_of_the_file_settles_what_a_cell_is(text, values):
    assert paired(text).current["x"].to_list() == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "the file is empty"),
        ("size,kind\n", "empty but for its header"),
        ("1,2\n3,4\n", "line 1: this row has only numbers"),
        ('{"size": 1}\n', "this is JSON"),
        ("size,Size\n1,2\n", "line 1: two columns are named 'Size'"),
        ("size,kind\n1,a\n1,5,b\n", "line 3: the header has 2 columns, but this row has 3"),
        ("size,kind\n1,5,a\n2,5,b\n", "line 2: the header has 2 columns, but this row has 3"),
        ("kind,size\na,1\nTotal,1\n", "line 3: this looks like a row of totals"),
        ("size\n1\nabout 2\n", "line 3: 'about 2' is not a number"),
        ("size\nsmall\nlarge\n", "line 2: 'small' is not a number"),
        ("size;kind\n1.5;a\n2,5;b\n", "line 3: '2,5' has a decimal comma"),
        ('size,kind\n12,a\n"1,234",b\n', "line 3: the mark in '1,234' could be"),
        ("size\n850\n1.234\n", "line 3: the mark in '1.234' could be"),
        ("other\n1\n", "its columns .'other'. are none of those"),
    ],
)
def test_a_file_that_leaves_a_doubt_is_refused_with_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        paired(CLEAN, text)


def test_columns_that_are_no_features_are_left_out_and_named():
    old = "index,day,created_at,x,only\n0,2024-01-30,1706600000,5,a\n1,2024-01-31,1706700000,3,b\n"
    new = "index,day,created_at,x\n2,1/2/2024,1706800000,4\n3,2/2/2024,1706900000,4\n"

    found = paired(old, new)

    assert found.current.columns == ["x"]
    assert [n.split()[0] for n in found.notes] == ["'index'", "'day'", "'created_at'", "'only'"]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("x\n1\n\n1\n", "skipped 1 line without values"),
        ('x,y\n1,"a\nb"\n,\n1,c\n', "skipped 1 line without values"),
        ("x\nen\nEN\n", "has both 'EN' and 'en'"),
        ("x\n1\n2\nerror\n", "since 'error' is not a number"),
        ("x\n1\n2\n3\n", "rises by 1 a row"),
    ],
)
def test_a_reading_that_may_surprise_is_noted(text, note):
    assert note in paired(text).notes[0]


def test_a_heading_is_never_taken_for_a_pattern():
    assert paired("*,^x$\n1,a\n").current.rows() == [(1, "a")]


def test_ids_and_named_columns_are_codes():
    found = paired("userId,valid,Zip Code\n7,1,2\n", categorical=["zip_code"])

    assert found.categorical == ["userId", "Zip Code"]


class Opens:
    def __reduce__(self):
        return open, ("opened", "w")


def saved(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (saved(np.array([[Opens()]] * 2)), "Python objects, which are never loaded"),
        (pickle.dumps(Opens()), "not a .npy file"),
        (b"", "not a .npy file"),
        (saved(np.ones((9, 9)))[:-8], "damaged"),
        (saved(np.ones((9, 9)))[:40], "damaged"),
        (saved(np.ones(4)), r"shape \(4,\)"),
        (saved(np.array([["a"], ["b"]])), "type <U1"),
        (saved(np.ones((1, 4))), "the file has 1"),
        (saved(np.ones((2, 8193), np.int8)), "limit of 8,192"),
        (saved(np.array([[1], [np.nan]], np.float16)), "vector 1 .* holds NaN"),
    ],
)
def test_a_file_that_is_no_array_of_vectors_is_refused(data, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.npy").write_bytes(data)

    with pytest.raises(InputError, match=f"a.npy: .*{message}"):
        read_embeddings("a.npy")
    assert not (tmp_path / "opened").exists()
